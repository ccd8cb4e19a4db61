# A standby takes over with the factory name that it read at its own start. The port stays Active throughout.
fabric A
adapter mlx5_0 A
sm_card standby A
wait_active standby
start_sm standby
start_daemon
eventually expect "node07 mlx5_0" sm_name mlx5_0
eventually matches 'the SM holds' daemon_log
active_at=$(port_fact mlx5_0 active_at)

kill_sm A
eventually expect "$(port_fact standby lid)" port_fact mlx5_0 sm_lid
took_over=$SECONDS
eventually 90 expect "node07 mlx5_0" sm_name mlx5_0
echo "the new master was right after $((SECONDS - took_over)) s"
matches "still holds \"$FACTORY_NAME" daemon_log
expect "$active_at" port_fact mlx5_0 active_at
expect 1 count mlx5_0 writes
