# `health` against firmware, an SM and the kernel's limits, mostly without root. tests/program has the rest.
# kernels: 6.12
health() { as_nobody nodedescd health "$@"; }
is_well() { eventually expect "" health --grace 0; }
# drains REGEX: the fault counts once it is some seconds old.
drains() {
    eventually exits 1 health --grace 3
    matches "^wrong name on $1" last_output
    exits 0 health
    matches "^within the grace: wrong name on $1" last_output
}
# only_warns REGEX
only_warns() {
    eventually matches "^warning: $1$" health --grace 1
    exits 0 health --grace 1
    exits 1 health --grace 0
}
mkdir -p /sys/fs/cgroup
mount -t cgroup2 none /sys/fs/cgroup
echo +pids >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/no-forks
echo 1 >/sys/fs/cgroup/no-forks/pids.max
without_forks() (
    echo $BASHPID >/sys/fs/cgroup/no-forks/cgroup.procs
    exec "$@"
)

is_well
fabric A
adapter mlx5_0 A traps=never lose_traps=1000

# With no daemon, root's check keeps the time, and the kernel's caches have no part in it.
exits 0 nodedescd health
drains 'mlx5_0 for [0-9]+ s; daemon not running$'
echo 3 >/proc/sys/vm/drop_caches
exits 1 health --grace 3
exits 1 without_forks nodedescd health --grace 3
lacks settings last_output

echo 'poll_seconds = 1' >/etc/nodedescd.toml
start_daemon
eventually test -S /run/nodedescd/socket
expect "" nodedescd health --grace 0

# Neither what an SM holds nor its silence is this host's fault.
eventually matches 'verdict="stale"' nodedescd status --prometheus
expect "" health --grace 0
kill_sm A
expect "" health --grace 0
unplug mlx5_0
mads=$(count mlx5_0 mads)
expect "" nodedescd health --grace 0
expect "$mads" count mlx5_0 mads

# A card that took names, and now keeps another host's. A card that blocks RDMA netlink does not hide it.
tune mlx5_0 writes=failing
hostname node08
drains 'mlx5_0 for [0-9]+ s$'
tune mlx5_0 hang_queries=600
eventually matches '[(]nodedesc-worker[)] D' sh -c 'cat /proc/[0-9]*/stat'
drains mlx5_0
tune mlx5_0 hang_queries=0 writes=stored
kill -HUP "$DAEMON_PID"
is_well

# Each kind of card that has never taken a name.
for writes in refused discarded failing; do card "$writes" "writes=$writes"; done
attach refused discarded failing
only_warns 'wrong name on [a-z]+ and 2 more \(refuses every name\)'
detach refused discarded failing

# Nothing is amiss with an Ethernet device that takes none, or with an SMI sub-device.
card roce link=ethernet writes=refused
card cx8 link=multiplane
attach roce cx8
add_smi_device cx8 smi0
is_well

# A daemon that cannot fork misses a new card, and still keeps the time.
echo "$DAEMON_PID" >/sys/fs/cgroup/no-forks/cgroup.procs
card late
attach late
drains late
echo "$DAEMON_PID" >/sys/fs/cgroup/cgroup.procs
detach late
kill -HUP "$DAEMON_PID"
is_well

echo 'format = "%q"' >/etc/nodedescd.toml
kill -HUP "$DAEMON_PID"
only_warns 'new settings refused'
exits 0 nodedescd status --prometheus
matches '^nodedescd_reload_refused 1$' last_output
matches '^nodedescd_settings_refused 1$' last_output
echo 'poll_seconds = 1' >/etc/nodedescd.toml
matches 'refused its last reload' nodedescd status
kill -HUP "$DAEMON_PID"
is_well

# The daemon wins a moment now and then, and a restart wins it more.
while write_name cx8 'localhost HCA-1'; do sleep 0.3; done &
rival=$!
eventually exits 1 health --grace 8
stop_daemon
start_daemon
throughout 3 exits 1 health --grace 8
kill $rival

stop_daemon
echo 'format = "%q"' >/etc/nodedescd.toml
exits 2 nodedescd status --prometheus
for metric in 'devices 4' 'daemon_running 0' 'settings_refused 1'; do
    matches "^nodedescd_$metric$" last_output
done

# Without ib_umad the card has its name, and no SM can be asked.
rm /etc/nodedescd.toml
detach cx8 roce
plug mlx5_0 A
start_sm A
wait_active mlx5_0
kill_sm A
rmmod ib_umad
start_daemon
only_warns 'cannot verify mlx5_0'
expect 1 metric 'port_unverifiable{device="mlx5_0",port="1",cause="no-umad"}'
