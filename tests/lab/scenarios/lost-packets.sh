# Three traps and two SA queries are lost in a row.
fabric A
adapter mlx5_0 A traps=never lose_traps=3 lose_sa_queries=2
sweeps=$(settled_sweeps A)

start_daemon
eventually 180 expect "node07 mlx5_0" sm_name mlx5_0
expect 4 count mlx5_0 host_traps
# OpenSM ignores a port that keeps repeating a trap within five seconds.
at_least 5000000 port_fact mlx5_0 host_trap_gap
expect "$sweeps" heavy_sweeps A
