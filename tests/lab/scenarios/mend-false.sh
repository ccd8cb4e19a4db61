# kernels: 6.12
# With mend = false, only factory text, a placeholder and our own name are replaced. The SM is held to any other.
echo 'mend = false' >/etc/nodedescd.toml
fabric A
adapter theirs A traps=never
adapter factory A
adapter placeholder A "description=localhost HCA-3"
adapter no_qp0 A qp0=absent
write_name theirs "node07 HCA-1"

exits 1 nodedescd status --json
expect stale reported theirs verdict
expect wrong-card reported factory verdict
start_daemon
eventually 30 named theirs "node07 HCA-1"
for name in factory placeholder no_qp0; do eventually named $name "node07 $name"; done
expect 1 count theirs writes

eventually expect right scraped_verdict no_qp0
tune no_qp0 lose_traps=1
write_name no_qp0 "node07 HCA-4"
eventually 40 named no_qp0 "node07 HCA-4"
throughout 2 named no_qp0 "node07 HCA-4"

hostname node08
eventually named factory "node08 factory"
stop_daemon
exits 0 nodedescd --once
start_daemon
eventually expect 1 metric daemon_running
eventually 30 exits 0 nodedescd status --prometheus
named theirs "node07 HCA-1"
named no_qp0 "node07 HCA-4"

# Our own name stays ours across a reload of the driver, and across a restart with a new format.
detach factory
hostname node09
attach factory
eventually named factory "node09 factory"
stop_daemon
hostname node08
echo 'format = "%h new-%d"' >>/etc/nodedescd.toml
start_daemon
eventually named factory "node08 new-factory"
eventually expect 1 metric daemon_running

exits 0 nodedescd --once --format '%h forced-%d'
for name in theirs factory; do named $name "node08 forced-$name"; done
eventually 30 exits 0 nodedescd status --prometheus
throughout 3 expect "node08 forced-factory" card_name factory
expect "node08 forced-theirs" card_name theirs

# Another program's text is noticed, and stays, even on a card whose identification has yet to end.
stop_daemon
echo 'poll_seconds = 0' >>/etc/nodedescd.toml
adapter unidentified A
mkfifo /tmp/stalled
mount --bind /tmp/stalled /sys/class/infiniband/unidentified/node_guid
start_daemon
eventually matches 'unidentified: named' daemon_log
expect "node08 forced-factory" card_name factory
write_name unidentified "node08 HCA-5"
eventually 30 matches 'unidentified: .*HCA-5.*so it stays' daemon_log
