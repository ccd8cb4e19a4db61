# openibd, an rc.local line, and a writer in a container that inotify does not see. Then mending is turned off.
node_desc=/sys/class/infiniband/mlx5_0/node_desc
is_ours() { expect "node07 mlx5_0" card_name mlx5_0 && expect "node07 mlx5_0" sm_name mlx5_0; }
fabric A
adapter mlx5_0 A
echo 'poll_seconds = 0' >/etc/nodedescd.toml
start_daemon
eventually is_ours

printf 'node07 HCA-1' >$node_desc
rival_at=$(fact mlx5_0 written_at)
eventually is_ours
echo "mended after $((($(fact mlx5_0 written_at) - rival_at) / 1000)) ms"
matches 'openibd.*"node07 HCA-1"' daemon_log

echo "node07 mlx5_0" >$node_desc
eventually is_ours
matches 'rc.local.*"node07 mlx5_0\\n"' daemon_log

printf 'mend = false\npoll_seconds = 0\n' >/etc/nodedescd.toml
kill -HUP "$DAEMON_PID"
eventually matches reloaded daemon_log
tune mlx5_0 traps=never
printf 'node07 HCA-1' >$node_desc
eventually expect "node07 HCA-1" sm_name mlx5_0
exits 0 nodedescd status
exits 0 nodedescd --once
expect "node07 HCA-1" card_name mlx5_0
