# rdma-ndd's variable sets the format.
fabric A
adapter mlx5_0 A traps=never

RDMA_NDD_ND_FORMAT='rack3-%h %d' start_daemon
eventually expect "rack3-node07 mlx5_0" sm_name mlx5_0
expect "rack3-node07 mlx5_0" card_name mlx5_0
