# kernels: 6.12
# A daemon that does not answer is reported as such, and the commands look for themselves.
fabric A
adapter mlx5_0 A
start_daemon
eventually expect right scraped_verdict mlx5_0
expect 0 metric daemon_hung

kill -STOP "$DAEMON_PID"
write_name mlx5_0 junk
exits 1 as_nobody nodedescd status --prometheus
matches '^nodedescd_daemon_running 0$' last_output
matches '^nodedescd_daemon_hung 1$' last_output
matches 'verdict="wrong-card"' last_output
lacks 'verdict="right"' last_output
exits 1 nodedescd status --json
expect junk reported mlx5_0 card
matches 'daemon does not answer' last_output
exits 0 nodedescd --once
named mlx5_0 "node07 mlx5_0"

write_name mlx5_0 junk
kill -CONT "$DAEMON_PID"
eventually named mlx5_0 "node07 mlx5_0"
eventually exits 0 nodedescd status --prometheus
matches '^nodedescd_daemon_running 1$' last_output
stop_daemon
expect 0 metric daemon_hung
