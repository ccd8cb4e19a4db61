# Ethernet drivers that take no name, a switchdev card's hundreds of ports, and Omni-Path that passes for InfiniBand.
rows_of() { last_output | jq --arg device "$1" '[.ports[] | select(.device == $device)] | length'; }
card eio link=ethernet writes=failing
card discards link=ethernet writes=discarded
card eswitch ports=254 link=switchdev
attach eio discards eswitch

exits 0 nodedescd --once
exits 0 nodedescd status --json
expect read-only reported eio verdict
expect read-only reported discards verdict
expect 1 rows_of eswitch
expect ethernet reported eswitch verdict
expect null reported eswitch port

fabric A
adapter opap0s1 A driver=hfi1 lose_traps=1
adapter hfi1_0 A lose_traps=1
start_daemon
for name in opap0s1 hfi1_0; do
    eventually named $name "node07 $name"
    expect 0 count $name host_traps
done
eventually 30 exits 0 nodedescd status --prometheus
expect ethernet scraped_verdict eswitch
expect read-only scraped_verdict eio

# With one InfiniBand port, the same failure is a fault.
card mixed ports=2 writes=failing
tune mixed:2 link=ethernet
adapter mlx5_0 A writes=failing
attach mixed
exits 1 nodedescd --once --timeout 3
exits 1 nodedescd status --json
expect wrong-card reported mlx5_0 verdict
expect wrong-card reported mixed verdict
