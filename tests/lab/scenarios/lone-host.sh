# kernels: 6.12
# timeout: 600
# Beside an idle SA, a high LID is right within seconds. The wait that remains is logged, and `status` shows it.
fabric_without_sm A
card mlx5_0 traps=never
card mlx5_1 traps=never
plug mlx5_0 A
plug mlx5_1 A
reserve_lid mlx5_0 A 20000
reserve_lid mlx5_1 A 49151
start_sm A
wait_active mlx5_0 mlx5_1
expect 20000 port_fact mlx5_0 lid
attach mlx5_0 mlx5_1
probes=$(count mlx5_0 sa_probes)

start_daemon
eventually 20 matches 'mlx5_1 port 1: .*wait.* [0-9]+ s' daemon_log
exits 3 as_nobody nodedescd status --json
matches '[0-9]+ s' reported mlx5_1 advice
lacks 'run nodedescd --once' status_of mlx5_1 advice
for name in mlx5_0 mlx5_1; do
    eventually 150 named $name "node07 $name"
    echo "LID $(port_fact $name lid) was right after $((($(port_fact $name name_read_at) - $(fact $name written_at)) / 1000)) ms"
done
at_least $((probes + 1)) count mlx5_0 sa_probes

hostname node08
eventually 150 named mlx5_0 "node08 mlx5_0"
stop_daemon
start_daemon
eventually expect 1 metric daemon_running
eventually 150 expect right scraped_verdict mlx5_0
