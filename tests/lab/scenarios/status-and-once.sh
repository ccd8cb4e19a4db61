# sysfs is right and the SM is not: `status` and `--dry-run` only tell, and `--once` mends.
fabric A
adapter mlx5_0 A traps=never
printf 'node07 mlx5_0' >/sys/class/infiniband/mlx5_0/node_desc

exits 1 nodedescd status
matches "$FACTORY_NAME" last_output
expect stale status_of mlx5_0 verdict
expect "$FACTORY_NAME" status_of mlx5_0 sm
exits 1 nodedescd --once --dry-run
expect 1 count mlx5_0 writes
expect 0 count mlx5_0 host_traps
expect "$FACTORY_NAME" sm_name mlx5_0

exits 0 nodedescd --once
expect "node07 mlx5_0" sm_name mlx5_0
expect 1 count mlx5_0 host_traps
exits 0 nodedescd status

printf 'someone else' >/sys/class/infiniband/mlx5_0/node_desc
exits 1 nodedescd status
expect wrong-card status_of mlx5_0 verdict
exits 0 nodedescd --once
expect "node07 mlx5_0" card_name mlx5_0
