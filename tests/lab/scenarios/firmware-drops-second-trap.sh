# Two functions of one adapter are written back to back, and only one write raises a trap.
fabric A
fabric B
adapter mlx5_0 A traps=not-back-to-back
adapter mlx5_1 B traps=not-back-to-back
both() { echo $(($(count mlx5_0 "$1") + $(count mlx5_1 "$1"))); }

start_daemon
eventually expect "node07 mlx5_0" sm_name mlx5_0
eventually expect "node07 mlx5_1" sm_name mlx5_1
expect 1 both firmware_traps
expect 1 both host_traps
