# One trap for each stale port, none for a port that is right, and no heavy sweep.
fabric A
fabric B
adapter mlx5_0 A traps=never
adapter mlx5_1 B traps=never
adapter mlx5_2 B traps=never "description=node07 mlx5_2"
sweeps="$(settled_sweeps A) $(settled_sweeps B)"

start_daemon
eventually expect "node07 mlx5_0" sm_name mlx5_0
eventually expect "node07 mlx5_1" sm_name mlx5_1
eventually at_least 1 count mlx5_2 sa_queries

# A second trap would come after five seconds.
throughout 8 expect 1 count mlx5_0 host_traps
expect 1 count mlx5_1 host_traps
expect 0 count mlx5_2 host_traps
expect "$sweeps" echo "$(heavy_sweeps A) $(heavy_sweeps B)"
