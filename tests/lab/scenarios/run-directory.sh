# kernels: 6.12
# With its directory in /run removed or full, there is still one daemon. Read-only too, it keeps names and traps apart.
is_the_only_daemon() {
    exits 1 timeout 20 nodedescd --format '%h second'
    matches 'already running' last_output
    expect 1 metric daemon_running
}
echo 'poll_seconds = 1' >/etc/nodedescd.toml
fabric A
adapter mlx5_0 A
start_daemon
eventually expect right scraped_verdict mlx5_0

mv /run/nodedescd /run/removed
eventually 20 test -S /run/nodedescd/socket -a -f /run/nodedescd/memory
is_the_only_daemon
exits 0 as_nobody nodedescd status --prometheus
expect 1 count mlx5_0 writes
stop_daemon

mkdir -p /run/nodedescd
mount -t tmpfs -o size=64k tmpfs /run/nodedescd
start_daemon
eventually expect right scraped_verdict mlx5_0
matches 'no space' dd if=/dev/zero of=/run/nodedescd/filler
unplug mlx5_0
eventually 20 expect down scraped_verdict mlx5_0
is_the_only_daemon
stop_daemon
umount /run/nodedescd

# Each trap is lost but the last: the daemon's, a new daemon's, and that of --once alone.
mount -t tmpfs -o ro tmpfs /run/nodedescd
adapter mlx5_1 A traps=never lose_traps=1000
start_daemon
eventually expect 1 count mlx5_1 host_traps
matches 'cannot use /run/nodedescd.*going on' daemon_log
eventually at_least 2 count mlx5_1 host_traps
stop_daemon
traps=$(count mlx5_1 host_traps)
start_daemon
eventually at_least $((traps + 1)) count mlx5_1 host_traps
stop_daemon
tune mlx5_1 lose_traps=0
exits 0 nodedescd --once
at_least 5000000 port_fact mlx5_1 host_trap_gap
