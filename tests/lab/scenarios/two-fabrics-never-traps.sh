# The reported race, with firmware that never traps, so that fabric A is stale too.
two_fabric_race start_daemon traps=never

eventually expect "node07 mlx5_0" sm_name mlx5_0
eventually expect "node07 mlx5_1" sm_name mlx5_1
echo "fabric B was right $(ms_from_active_to_named mlx5_1) ms after the port went Active (the aim is 2000)"
at_most 10000 ms_from_active_to_named mlx5_1
expect 1 count mlx5_0 host_traps
expect 1 count mlx5_1 host_traps
