# Without ib_umad the card is named, and no SM can be asked. When the module comes, the SM is asked.
# OpenSM needs the same module, so it brings the port up, leaves, and comes back with it.
fabric A
adapter mlx5_0 A
kill_sm A
rmmod ib_umad

start_daemon
eventually expect "node07 mlx5_0" card_name mlx5_0
eventually matches ib_umad daemon_log
exits 3 nodedescd status
matches ib_umad last_output
lacks ib_umad lsmod
expect 0 count mlx5_0 sa_queries

# The new SM is to read a stale name.
tune mlx5_0 "description=$FACTORY_NAME"
kill -STOP "$DAEMON_PID"
modprobe ib_umad
start_sm A
expect "$FACTORY_NAME" sm_name mlx5_0
tune mlx5_0 "description=node07 mlx5_0"
kill -CONT "$DAEMON_PID"

eventually expect "node07 mlx5_0" sm_name mlx5_0
expect 1 count mlx5_0 host_traps
