# Once OpenSM has crashed, its host's kernel answers in its place. Every command says what that means.
fabric A
adapter mlx5_0 A "description=node07 mlx5_0"
meaning="no SM is running at LID $(port_fact sm_A lid)"
kill_sm A

for command in status 'status --verbose' '--once --timeout 3' audit; do
    # shellcheck disable=SC2086 # a command and its options
    exits 3 nodedescd $command
    matches "$meaning" last_output
done
start_daemon
eventually matches "$meaning" daemon_log
start_sm A
eventually 120 expect right scraped_verdict mlx5_0
