# `health` fails only for this host's own fault, once that has outlasted the grace, and needs no root.
# kernels: 6.12
health() { as_nobody nodedescd health "$@"; }
# is_sick_after_grace REGEX: the fault is seen at once, and counts only when it is some seconds old.
is_sick_after_grace() {
    eventually exits 1 health --grace 0
    exits 0 health
    matches "^within the grace: $1 for" last_output
    eventually exits 1 health --grace 3
    matches "^$1 for [0-9]+ s$" last_output
    expect 1 grep -c '' <(last_output)
}
is_well() { eventually expect "" health --grace 0; }

is_well
fabric A
adapter mlx5_0 A traps=never lose_traps=1000
is_sick_after_grace 'daemon not running'

# Neither what an SM holds nor its silence is this host's fault.
echo 'poll_seconds = 1' >/etc/nodedescd.toml
start_daemon
eventually matches 'verdict="stale"' nodedescd status --prometheus
expect "" health --grace 0
kill_sm A
expect "" health --grace 0
unplug mlx5_0
mads=$(count mlx5_0 mads)
expect "" nodedescd health --grace 0
expect "$mads" count mlx5_0 mads

tune mlx5_0 writes=failing
hostname node08
is_sick_after_grace 'wrong name on mlx5_0'
tune mlx5_0 writes=stored
kill -HUP "$DAEMON_PID"
is_well

echo 'format = "%q"' >/etc/nodedescd.toml
kill -HUP "$DAEMON_PID"
is_sick_after_grace 'new settings refused'
exits 0 nodedescd status --prometheus
matches '^nodedescd_reload_refused 1$' last_output
matches '^nodedescd_settings_refused 1$' last_output
echo 'poll_seconds = 1' >/etc/nodedescd.toml
matches 'refused its last reload' nodedescd status
kill -HUP "$DAEMON_PID"
is_well

# The time runs from the daemon's last sign of life, not from the boot or its start.
read -r uptime _ </proc/uptime
kill -STOP "$DAEMON_PID"
exits 0 health --grace $((${uptime%.*} - 5))
eventually exits 1 health --grace 3
matches '^daemon not answering for' last_output
kill -CONT "$DAEMON_PID"
is_well
kill -KILL "$DAEMON_PID"
exits 0 health --grace $((${uptime%.*} - 5))
is_sick_after_grace 'daemon not running'

echo 'format = "%q"' >/etc/nodedescd.toml
exits 1 health --grace 3
matches '^settings refused and daemon not running' last_output
exits 2 nodedescd status --prometheus
for metric in 'devices 1' 'daemon_running 0' 'settings_refused 1' 'status_failed 1'; do
    matches "^nodedescd_$metric$" last_output
done

# A card that has just come has had no time to start its daemon.
eventually exits 1 health --grace 8
detach mlx5_0
is_well
attach mlx5_0
exits 0 health --grace 8

# With the poll off, only an exit tells the time.
echo 'poll_seconds = 0' >/etc/nodedescd.toml
hostname localhost
reset_firmware mlx5_0
start_daemon
eventually matches 'no hostname' health
is_sick_after_grace 'no hostname'
kill -STOP "$DAEMON_PID"
exits 0 health --grace 1
matches 'for an unknown time' last_output
kill -CONT "$DAEMON_PID"
stop_daemon
is_sick_after_grace 'daemon not running'
