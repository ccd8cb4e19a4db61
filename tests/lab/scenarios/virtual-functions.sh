# kernels: 6.12
# A virtual function that the SA has no record of is no fault, and rules can pick cards by kind and by address.
fabric A
adapter mlx5_0 A pci=0000:00:10.0
adapter on_host A physfn=mlx5_0 sa=no-record qp0=denied
adapter in_guest A device_id=4120 sa=no-record qp0=denied
adapter known A physfn=mlx5_0

exits 0 nodedescd --once
at_most 4 count on_host sa_queries
exits 0 nodedescd status --json
expect virtual reported on_host verdict
expect virtual reported in_guest verdict
expect right reported known verdict
start_daemon
eventually expect 1 metric daemon_running
eventually 20 exits 0 nodedescd status --prometheus
expect virtual scraped_verdict on_host
lacks 'WARN|cannot verify' daemon_log

adapter physical A sa=no-record
eventually expect "node07 physical" card_name physical
exits 3 nodedescd status --json
expect unverified reported physical verdict
stop_daemon

cat >/etc/nodedescd.toml <<'END'
[[device]]
virtual = true
exclude = true
[[device]]
pci = "0000:00:10.*"
format = "%h slot-10"
[[device]]
link_layer = "ethernet"
format = "%h roce"
[[device]]
link_layer = "infiniband"
format = "%h ib-%d"
END
card lan link=ethernet pci=0000:00:11.0
attach lan
tune physical sa=answers
exits 0 nodedescd --once
named mlx5_0 "node07 slot-10"
named physical "node07 ib-physical"
expect "node07 roce" card_name lan
exits 0 nodedescd status --json
for name in on_host in_guest known; do
    expect excluded reported $name verdict
    expect "node07 $name" card_name $name
done
