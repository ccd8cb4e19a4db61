# memory: 1024
# The event sockets overflow while the daemon is stopped, and 256 virtual functions arrive unheard.
lost_uevents() { awk '$2 == 15 { lost += $9 } END { print lost }' /proc/net/netlink; }
count_named() { cat /sys/class/infiniband/vf*/node_desc | grep -c '^node07 vf[0-9]*$'; }
start_daemon
eventually matches 'no RDMA devices' daemon_log

kill -STOP "$DAEMON_PID"
for _ in {1..500}; do echo change >/sys/class/net/lo/uevent; done
at_least 1 lost_uevents
for number in {1..256}; do
    card "vf$number" link=ethernet
    attach "vf$number"
done
kill -CONT "$DAEMON_PID"

eventually 120 expect 256 count_named
expect 1 count vf256 writes
exits 0 nodedescd status
