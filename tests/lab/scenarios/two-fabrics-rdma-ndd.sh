# The control: stock rdma-ndd shows the reported bug, so the lab can tell a cure from none.
two_fabric_race start_rdma_ndd

expect "node07 mlx5_0" sysfs_name mlx5_0
expect "node07 mlx5_1" sysfs_name mlx5_1
eventually expect "node07 mlx5_0" sm_name mlx5_0
# For longer than OpenSM's ten seconds between light sweeps.
throughout 12 expect "$FACTORY_NAME" sm_name mlx5_1

# As in the report, restarting OpenSM cures it.
kill_sm B
start_sm B
eventually expect "node07 mlx5_1" sm_name mlx5_1
