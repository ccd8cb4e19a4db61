# A card is named while it has no cable, and checked once it has one.
fabric A
card mlx5_0
attach mlx5_0

start_daemon
eventually expect "node07 mlx5_0" card_name mlx5_0
expect down status_of mlx5_0 verdict
exits 0 nodedescd status
expect 0 count mlx5_0 mads

plug mlx5_0 A
eventually at_least 1 count mlx5_0 sa_queries
expect "node07 mlx5_0" sm_name mlx5_0
expect 0 count mlx5_0 host_traps
