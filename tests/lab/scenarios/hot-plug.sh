# A device is added, renamed, removed and added again under a running daemon, with no udevd.
fabric A
start_daemon
eventually matches . daemon_log

adapter mlx5_0 A traps=never
eventually expect "node07 mlx5_0" sm_name mlx5_0

rdma dev set mlx5_0 name ibp1s0
eventually expect "node07 ibp1s0" sm_name mlx5_0

detach mlx5_0
expect '[]' jq -c .ports <(status_json)
attach mlx5_0
eventually expect "node07 mlx5_0" sm_name mlx5_0

# As udev does it: the rename follows at once.
card mlx5_1 traps=never
plug mlx5_1 A
attach mlx5_1
rdma dev set mlx5_1 name ibp2s0
eventually expect "node07 ibp2s0" sm_name mlx5_1
stop_daemon
