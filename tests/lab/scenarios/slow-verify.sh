# An SM goes stale with no sign on the host. Only the slow timer can find that.
printf 'poll_seconds = 0\nverify_seconds = 5\n' >/etc/nodedescd.toml
fabric A
adapter mlx5_0 A traps=never
start_daemon
eventually matches 'the SM holds' daemon_log

kill -STOP "$DAEMON_PID"
kill_sm A
tune mlx5_0 description=stale
start_sm A
eventually expect stale sm_name mlx5_0
tune mlx5_0 "description=node07 mlx5_0"
kill -CONT "$DAEMON_PID"
eventually expect "node07 mlx5_0" sm_name mlx5_0
