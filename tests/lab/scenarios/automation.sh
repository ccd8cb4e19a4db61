# `--once` tells a repair from no change, by itself and through a daemon; `preview` gives the names that it writes.
# kernels: 6.12
once() { nodedescd --once --json 2>/dev/null | jq -c "$1"; }
fabric A
adapter mlx5_0 A traps=never
echo 'format = "%h HCA-%n"' >/etc/nodedescd.toml

exits 0 as_nobody nodedescd preview
matches '^mlx5_0 +"node07 HCA-1"$' last_output
lacks 'note|warning' last_output
exits 1 nodedescd --once --dry-run --json
expect false jq .changed <(last_output)
expect 0 count mlx5_0 writes

expect '[true,"right",1]' once '[.changed, .verdict, .ports[0].actions.renames]'
expect "node07 HCA-1" sm_name mlx5_0
expect '[false,0,1]' once '[.changed, .ports[0].actions.renames, .ports[0].actions.rewrites]'
exits 0 nodedescd --once --quiet
expect "" last_output

# Only the SM is wrong.
hostname node08
printf 'node08 HCA-1' >/sys/class/infiniband/mlx5_0/node_desc
exits 0 nodedescd --once --quiet
matches '^mlx5_0 port 1: made the SM read the card again$' last_output

# What the daemon did earlier is no change of this run's.
hostname node09
start_daemon
eventually matches 'verdict="right"' nodedescd status --prometheus
expect false once .changed
exits 0 nodedescd --once --quiet
expect "" last_output
stop_daemon

tune mlx5_0 writes=failing
exits 1 nodedescd --once --quiet --timeout 3 --host node10
matches 'cannot write the name' last_output
