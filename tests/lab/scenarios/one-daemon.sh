# A second daemon refuses to start, commands want what the running one wants, and the name rdma-ndd detaches.
fabric A
adapter mlx5_0 A traps=never lose_traps=1
RDMA_NDD_ND_FORMAT='%h HCA-%n' start_daemon
eventually expect 1 count mlx5_0 host_traps

exits 1 nodedescd
matches 'already running' last_output
exits 0 nodedescd --once
expect "node07 HCA-1" sm_name mlx5_0
expect "node07 HCA-1" status_of mlx5_0 wanted
lacks 'named "node07 mlx5_0"' daemon_log
at_least 5000000 port_fact mlx5_0 host_trap_gap
lacks 'not running' nodedescd status
stop_daemon
matches 'daemon is not running' nodedescd status

ln -s "$(command -v nodedescd)" /tmp/rdma-ndd
exits 0 /tmp/rdma-ndd
eventually expect "node07 mlx5_0" sm_name mlx5_0
lacks 'note:' nodedescd status
