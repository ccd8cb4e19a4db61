# kernels: 6.12
# A virtual port that the SA has no record of is no fault, and rules can pick cards by kind and by address.
fabric A
adapter mlx5_0 A pci=0000:00:10.0
adapter on_host A physfn=mlx5_0 sa=no-record qp0=denied
adapter in_guest A device_id=4120 sa=no-record qp0=denied
adapter known A physfn=mlx5_0
adapter sub_function A subfunction_of=mlx5_0 sa=no-record
adapter second_socket A sm_disabled=yes sa=no-record qp0=denied
adapter without_smi A has_smi=0 sa=no-record qp0=denied

exits 0 nodedescd --once
at_most 4 count on_host sa_queries
exits 0 nodedescd status --json
for name in on_host in_guest sub_function second_socket without_smi; do
    expect virtual reported $name verdict
    expect 0 count $name host_traps
done
expect right reported known verdict
start_daemon
eventually expect 1 metric daemon_running
eventually 20 exits 0 nodedescd status --prometheus
expect virtual scraped_verdict on_host
expect virtual scraped_verdict second_socket
lacks 'WARN|cannot verify' daemon_log

adapter physical A sa=no-record
# These two show IsSMDisabled, as a virtual port does.
adapter planes A link=multiplane has_smi=0 sa=no-record
adapter with_smi A sm_disabled=yes has_smi=1 sa=no-record
eventually expect "node07 with_smi" card_name with_smi
exits 3 nodedescd status --json
for name in physical planes with_smi; do
    expect unverified reported $name verdict
done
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
detach planes with_smi
tune physical sa=answers
exits 0 nodedescd --once
named mlx5_0 "node07 slot-10"
named physical "node07 ib-physical"
expect "node07 roce" card_name lan
exits 0 nodedescd status --json
for name in on_host in_guest sub_function known; do
    expect excluded reported $name verdict
    expect "node07 $name" card_name $name
done
