# SIGKILL at a series of points leaves nothing that stops the next daemon, and traps stay apart across them.
fabric A
adapter mlx5_0 A traps=never lose_traps=1
for pause in 0 0.02 0.05 0.1 0.2 0.4 0.7 1 1.5 2; do
    start_daemon
    sleep $pause
    daemon_runs
    kill -KILL "$DAEMON_PID"
    wait "$DAEMON_PID" || true
done

start_daemon
eventually expect "node07 mlx5_0" sm_name mlx5_0
at_least 5000000 port_fact mlx5_0 host_trap_gap
eventually expect "$DAEMON_PID" pidof nodedescd
stop_daemon

# A killed daemon's lock can outlast it for a moment; here the next one is refused the lock once.
hostname node08
strace -D -o /dev/null -e trace=flock -e inject=flock:error=EAGAIN:when=1 nodedescd 2>>"$LAB_LOGS/nodedescd.log" &
eventually expect "node08 mlx5_0" card_name mlx5_0
