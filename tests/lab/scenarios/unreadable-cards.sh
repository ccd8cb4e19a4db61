# A device that cannot be read has a row and is tried again, and a missing /sys is not taken for a host with no cards.
is_reported_unreadable() {
    exits 3 nodedescd "$@" && matches '/sys/class/infiniband/mlx5_0/node_(guid|desc)' last_output
}
echo 'poll_seconds = 0' >/etc/nodedescd.toml
card mlx5_0 attributes=missing
attach mlx5_0
is_reported_unreadable status --json
matches node_ reported mlx5_0 advice
is_reported_unreadable --once --timeout 1
detach mlx5_0

# As on Linux 4.19, the only uevent comes before the files do.
start_daemon
eventually expect 1 metric daemon_running
attach mlx5_0
eventually 20 matches '/sys/class/infiniband/mlx5_0/node_(guid|desc)' daemon_log
expect unverified scraped_verdict mlx5_0
tune mlx5_0 attributes=present
eventually 30 expect "node07 mlx5_0" card_name mlx5_0
stop_daemon

hostname node08
tune mlx5_0 attributes=missing
nodedescd --once >once.out 2>&1 &
sleep 1
tune mlx5_0 attributes=present
wait $!
expect "node08 mlx5_0" card_name mlx5_0

mount -t tmpfs tmpfs /sys
for command in status --once audit --foreground; do
    exits 1 timeout 30 nodedescd $command
    matches /sys last_output
    lacks ib_core last_output
done
umount /sys

# No event tells of a mount, so it takes SIGHUP or the slow poll.
for poll in 0 1; do
    echo "poll_seconds = $poll" >/etc/nodedescd.toml
    hostname "node1$poll"
    mount -t tmpfs tmpfs /sys/class/infiniband
    start_daemon
    eventually expect 1 metric daemon_running
    umount /sys/class/infiniband
    ((poll)) || kill -HUP "$DAEMON_PID"
    eventually 30 expect "node1$poll mlx5_0" card_name mlx5_0
    stop_daemon
done
