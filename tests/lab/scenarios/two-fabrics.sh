# The reported bug, mended: two-fabrics-rdma-ndd is its control.
two_fabric_race start_daemon

eventually expect "node07 mlx5_0" sm_name mlx5_0
eventually expect "node07 mlx5_1" sm_name mlx5_1
echo "fabric B was right $(ms_from_active_to_named mlx5_1) ms after the port went Active (the aim is 2000)"
at_most 10000 ms_from_active_to_named mlx5_1

# Firmware's own trap was enough for fabric A.
expect 0 count mlx5_0 host_traps
expect 1 count mlx5_1 host_traps
exits 0 nodedescd status
