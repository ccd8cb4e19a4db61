# A new hostname reaches every fabric, without its domain.
fabric A
fabric B
adapter mlx5_0 A
adapter mlx5_1 B traps=never
start_daemon
eventually expect "node07 mlx5_1" sm_name mlx5_1

hostname login1.cluster.example
eventually expect "login1 mlx5_0" sm_name mlx5_0
eventually expect "login1 mlx5_1" sm_name mlx5_1
expect 2 count mlx5_0 writes
