# A late SM, a restarted SM that gives out new LIDs, and a cable moved to another fabric.
# Each SM is made to read a stale name. The slow poll is off, so the IPoIB carrier is the only cue.
echo 'poll_seconds = 0' >/etc/nodedescd.toml
while_the_card_is_stale() {
    kill -STOP "$DAEMON_PID"
    tune mlx5_0 description=stale
    "$@"
    wait_active mlx5_0
    eventually expect stale sm_name mlx5_0
    tune mlx5_0 "description=node07 mlx5_0"
    kill -CONT "$DAEMON_PID"
    eventually expect "node07 mlx5_0" sm_name mlx5_0
}
restart_with_new_lids() {
    kill_sm A
    rm "$LAB_STATE/opensm-A/guid2lid"
    start_sm A --reassign_lids --lmc 2
}
move_cable() {
    unplug mlx5_0
    plug mlx5_0 B
}
fabric_without_sm A
fabric B
card mlx5_0 traps=never ipoib=yes
plug mlx5_0 A
attach mlx5_0
start_daemon
eventually matches 'waiting for an SM' daemon_log
exits 3 nodedescd status
matches 'no SM has made the port Active' last_output

while_the_card_is_stale start_sm A

eventually matches 'the SM holds' daemon_log
while_the_card_is_stale move_cable
at_least 5000000 port_fact mlx5_0 host_trap_gap

echo 'poll_seconds = 2' >/etc/nodedescd.toml
kill -HUP "$DAEMON_PID"
unplug mlx5_0
plug mlx5_0 A
wait_active mlx5_0
old_lid=$(port_fact mlx5_0 lid)
while_the_card_is_stale restart_with_new_lids
lacks "^$old_lid\$" port_fact mlx5_0 lid
expect 1 count mlx5_0 writes
