# rdma-ndd's variable sets the format. Whoever looks is told that it overrides the file's.
fabric A
adapter mlx5_0 A traps=never
echo 'format = "%h HCA-%n"' >/etc/nodedescd.toml

RDMA_NDD_ND_FORMAT='rack3-%h %d' start_daemon
eventually expect "rack3-node07 mlx5_0" sm_name mlx5_0
expect "rack3-node07 mlx5_0" card_name mlx5_0

overridden='"%h HCA-%n" in /etc/nodedescd.toml is overridden'
matches "$overridden" daemon_log
matches "$overridden" nodedescd status
matches "$overridden" as_nobody nodedescd status
exits 0 nodedescd preview
matches "$overridden" last_output
matches '^format: "rack3-%h %d", from RDMA_NDD_ND_FORMAT$' last_output
