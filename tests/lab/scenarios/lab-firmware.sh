# The lab's own check, with no daemon: each firmware fault does what docs/lab.md says.
fabric A
adapter mlx5_0 A
adapter mlx5_1 A

sweeps=$(settled_sweeps A)
write_name mlx5_0 first
eventually expect first sm_name mlx5_0
expect "$sweeps" settled_sweeps A

tune mlx5_0 traps=on-change
write_name mlx5_0 first
tune mlx5_0 traps=never
write_name mlx5_0 untold
expect 1 count mlx5_0 firmware_traps
tune mlx5_0 traps=while-active lose_traps=1
write_name mlx5_0 lost
throughout 1 expect first sm_name mlx5_0

tune mlx5_0 traps=not-back-to-back
tune mlx5_1 traps=not-back-to-back
write_name mlx5_0 one
write_name mlx5_1 two
eventually expect one sm_name mlx5_0
expect "$FACTORY_NAME" sm_name mlx5_1

tune mlx5_0 fail_writes=1 fail_queries=1
matches 'input/output error' write_name mlx5_0 failed
matches 'input/output error' head /sys/class/infiniband/mlx5_0/ports/1/state
expect '4: ACTIVE' cat /sys/class/infiniband/mlx5_0/ports/1/state
tune mlx5_0 writes=refused
matches 'not supported' write_name mlx5_0 refused
tune mlx5_0 writes=failing
matches 'input/output error' write_name mlx5_0 failing
matches 'input/output error' write_name mlx5_0 failing
tune mlx5_0 writes=discarded
exits 0 write_name mlx5_0 discarded
expect one sysfs_name mlx5_0
expect one card_name mlx5_0

tune mlx5_0 writes=stored hang_writes=600
write_name mlx5_0 late &
throughout 1 expect one card_name mlx5_0
tune mlx5_0 hang_writes=0
eventually expect late card_name mlx5_0

tune mlx5_0 hang_queries=600
queries=$(count mlx5_0 port_queries)
# One read only: a second would race the device's removal.
dd count=1 if=/sys/class/infiniband/mlx5_0/ports/1/state &>/dev/null &
eventually expect $((queries + 1)) count mlx5_0 port_queries
eventually grep -q '^State:.D' "/proc/$!/status"
detach mlx5_0
wait $!

attach mlx5_0
expect late sysfs_name mlx5_0
reset_firmware mlx5_0
expect "$FACTORY_NAME" sysfs_name mlx5_0
wait_active mlx5_0
