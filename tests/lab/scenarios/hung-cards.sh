# Cards whose firmware never answers hold up no other card, no command and no shutdown.
# The hangs outlast the scenario, so anything that waited for one would fail it.
fabric A
adapter mlx5_0 A
adapter mlx5_1 A
adapter mlx5_2 A traps=never
tune mlx5_0 hang_writes=600
tune mlx5_1 hang_queries=600

start_daemon
eventually expect "node07 mlx5_2" sm_name mlx5_2
hostname node08
eventually expect "node08 mlx5_2" sm_name mlx5_2
# A write waits for no read of the ports, which on older kernels another card can block.
eventually expect "node08 mlx5_1" card_name mlx5_1

# Through a pipe, which a process that was left behind would keep open.
exits 1 bash -o pipefail -c 'nodedescd --once --timeout 10 2>&1 | cat'
matches 'mlx5_0[:,] .*firmware does not answer' last_output
matches 'mlx5_1: .*firmware does not answer' last_output
matches 'mlx5_2 .* right' last_output
stop_daemon

start_daemon
hostname node09
eventually expect "node09 mlx5_2" sm_name mlx5_2
tune mlx5_0 hang_writes=0
tune mlx5_1 hang_queries=0
eventually expect "node09 mlx5_0" sm_name mlx5_0
eventually expect "node09 mlx5_1" sm_name mlx5_1
