# Under a running daemon the stack unloads down to ib_core, stays unloaded, and is named again on reload.
rdma_sockets() { awk '$2 == 20 && $3 != 0' /proc/net/netlink | wc -l; }
fabric A
adapter mlx5_0 A traps=never
start_daemon
eventually matches 'the SM holds' daemon_log
eventually expect 1 rdma_sockets

kill_sm A
unload_stack
hostname node08
exits 0 nodedescd status
throughout 3 lacks 'ib_core|ib_umad' lsmod
daemon_runs

load_stack
eventually expect "node08 mlx5_0" card_name mlx5_0
start_sm A
eventually exits 0 nodedescd status
expect "node08 mlx5_0" sm_name mlx5_0
