# kernels: 6.12
# Firmware loses the name, and the kernel's copy goes on showing it.
echo 'poll_seconds = 1' >/etc/nodedescd.toml
forget() { tune mlx5_0 "description=$FACTORY_NAME"; }
once_puts_it_back() {
    forget
    exits 0 nodedescd --once
    named mlx5_0 "node07 mlx5_0"
    exits 0 nodedescd audit --ask-nodes
}
fabric A
adapter mlx5_0 A ipoib=yes
adapter qib0 A "description=node07 qib0"
adapter opap0s1 A "description=node07 opap0s1" driver=hfi1
exits 0 nodedescd --once
forget
exits 1 nodedescd audit --ask-nodes
once_puts_it_back
start_daemon
eventually expect right scraped_verdict mlx5_0
once_puts_it_back
# These keep no name in firmware, and each write costs their fabric a sweep.
expect 0 count qib0 writes
expect 0 count opap0s1 writes

# An SM that has dropped the node reads it afresh.
sm_reads_factory_name() {
    unplug mlx5_0
    forget
    eventually matches 'removed port' sm_log A
    plug mlx5_0 A
    wait_active mlx5_0
    expect "$FACTORY_NAME" sm_name mlx5_0
}
traps=$(count mlx5_0 host_traps)
while_daemon_is_stopped sm_reads_factory_name
eventually named mlx5_0 "node07 mlx5_0"
at_most $((traps + 2)) count mlx5_0 host_traps
