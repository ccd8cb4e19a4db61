# The card is right and the SM is not, and writing the same text again would raise no trap.
fabric A
adapter mlx5_0 A traps=on-change
detach mlx5_0
tune mlx5_0 "description=node07 mlx5_0"
attach mlx5_0
expect "$FACTORY_NAME" sm_name mlx5_0

start_daemon
eventually expect "node07 mlx5_0" sm_name mlx5_0
expect 0 count mlx5_0 firmware_traps
expect 1 count mlx5_0 host_traps
