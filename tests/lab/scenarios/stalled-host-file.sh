# kernels: 6.12
# A settings file or host_file that is a FIFO, or one that never answers, hangs neither a command nor the daemon.
mkfifo /etc/nodedescd.toml
for command in status --foreground; do
    exits 2 timeout 30 nodedescd $command
    matches '/etc/nodedescd.toml.*regular file' last_output
done
rm /etc/nodedescd.toml

echo 'host_file = "/run/label"' >/etc/nodedescd.toml
card mlx5_0
card mlx5_1
attach mlx5_0

mkfifo /run/label
exits 2 timeout 30 nodedescd status
matches '/run/label.*regular file' last_output
start_daemon
eventually 30 matches '/run/label.*regular file' daemon_log
expect 0 count mlx5_0 writes
echo rack7 >label
mv label /run/label
eventually 30 expect "rack7 mlx5_0" card_name mlx5_0

# A hung card's sysfs file stands for a stalled mount: it is a regular file, and no signal ends a read of it.
card mount hang_queries=600
ip netns add elsewhere
ip netns exec elsewhere sh -c 'echo attach mount >/proc/iblab/control; exec sleep 600' &
stalled=/proc/$!/root/sys/class/infiniband/mount/ports/1/lid
eventually test -e "$stalled"
ln -sf "$stalled" /run/label
kill -HUP "$DAEMON_PID"
eventually 30 at_least 1 count mount port_queries
attach mlx5_1
eventually 30 expect "rack7 mlx5_1" card_name mlx5_1
expect 1 metric daemon_running
stop_daemon

# Through a pipe, which a process that was left behind would keep open.
exits 2 timeout 30 bash -o pipefail -c 'nodedescd status 2>&1 | cat'
matches /run/label last_output
reads=$(count mount port_queries)
start_daemon
eventually 30 expect 1 metric daemon_running
eventually 30 at_least $((reads + 1)) count mount port_queries
eventually 30 matches '/run/label.*stalled' daemon_log
echo 'host = "rack8"' >/etc/nodedescd.toml
kill -HUP "$DAEMON_PID"
eventually 30 expect "rack8 mlx5_1" card_name mlx5_1
stop_daemon
tune mount hang_queries=0
