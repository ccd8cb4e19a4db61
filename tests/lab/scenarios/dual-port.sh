# One card, one name, and two SMs to convince.
fabric A
fabric B
card mlx4_0 ports=2 traps=never
plug mlx4_0:1 A
plug mlx4_0:2 B
wait_active mlx4_0:1 mlx4_0:2
attach mlx4_0

start_daemon
eventually expect "node07 mlx4_0" sm_name mlx4_0:1
eventually expect "node07 mlx4_0" sm_name mlx4_0:2
expect 1 count mlx4_0 writes
expect 1 count mlx4_0:1 host_traps
expect 1 count mlx4_0:2 host_traps
expect right status_of mlx4_0:2 verdict
