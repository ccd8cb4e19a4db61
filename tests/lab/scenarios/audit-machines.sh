# `audit` says whose each adapter is, and knows which of this host's ports lead to a fabric that counts.
# kernels: 6.12
# timeout: 600
guid_of() { printf '0x%016x' "$(fact "$1" guid)"; }
reported_json() { last_output | jq -c "$1"; }
# two_function_card HOST NAME_ON_B: one function on each fabric.
two_function_card() {
    other_host "$1a" A "$1 mlx5_0"
    other_host "$1b" B "$2" "system_guid=$(fact "$1a" guid)"
}
fabric_without_sm A ports=64
fabric_without_sm B
two_function_card gpu1 "gpu1 mlx5_1"
two_function_card gpu2 "$FACTORY_NAME"
two_function_card gpu3 "gpu3 mlx5_1"
other_host stranger A "$FACTORY_NAME"
other_host storage B "store1 mlx5_0"
for number in 0 1 2; do card "mlx5_$number" "description=node07 mlx5_$number" unassigned_lid=65535; done
plug mlx5_0 A
plug mlx5_1 B
start_sm A
start_sm B
attach mlx5_0 mlx5_1 mlx5_2

# The card's other function names the host, with no packet to any node.
exits 1 nodedescd audit
matches '^ +probably gpu2$' last_output
matches "^cabled to $(guid_of B), " last_output
lacks mlx5_2 last_output
expect gpu2 nodedescd audit --hostlist 2>errors
matches "$(guid_of stranger) is nameless" cat errors
expect 1 count gpu2b name_reads
exits 0 nodedescd audit gpu1
expect "$(port_fact gpu1a peer_port) $(port_fact gpu1b peer_port)" xargs < <(last_output | awk '/"gpu/ { print $1 }')
exits 1 nodedescd audit 'gpu[2-3]' --json
expect '[2,2]' reported_json '[.fabrics[].findings | length]'
exits 1 nodedescd audit --device mlx5_0 --json
expect '[[["mlx5_0",1]],[null]]' reported_json '[[.fabrics[] | [.ports[].device, .bad_names]], [.fabrics[].findings[].probable_host]]'

# The real tools read the same map.
printf '# saved\r\n%s "leaf-a"\r\n%s "gpu4 mlx5_0" # spare\r\n' "$(guid_of A)" "$(guid_of stranger)" >map
matches '"leaf-a"' ibnetdiscover -C mlx5_0 --node-name-map map
exits 1 nodedescd audit --node-name-map map --expect @- <<<'gpu[1-5]'
matches '^cabled to .* "leaf-a"$' last_output
matches '^ +probably gpu4$' last_output
matches '^missing: gpu5$' last_output
matches '^unexpected: node07 sm-A sm-B store1$' last_output
matches '^mlx5_2 port 1: no link since the boot' last_output

# A port that has lost its link is a fabric that could not be audited, by its LIDs or by its counter.
printf 'audit_ignore = ["%s", "%s"]\n' "$(guid_of gpu2b)" "$(guid_of stranger)" >/etc/nodedescd.toml
exits 0 nodedescd audit --expect 'gpu[1-3],node07'
unplug mlx5_1
tune mlx5_1 link_downed=0
exits 3 nodedescd audit --expect gpu1,store1
matches '^mlx5_1 port 1: cannot audit: the port has lost its link' last_output
matches '^not seen: store1$' last_output
exits 0 nodedescd audit --device mlx5_0 --device mlx5_2
tune mlx5_1 lost_link=clears-lids
plug mlx5_1 B
wait_active mlx5_1
unplug mlx5_1
expect 0x0 cat /sys/class/infiniband/mlx5_1/ports/1/sm_lid
exits 3 nodedescd audit

# An excluded device leads to no fabric, and its own name is not judged.
adapter mlx5_3 A
exits 1 nodedescd audit
matches '^ +probably node07$' last_output
printf '[[device]]\nname = "%s"\nexclude = true\n' mlx5_1 mlx5_3 >>/etc/nodedescd.toml
exits 0 nodedescd audit
matches '^mlx5_1 port 1, mlx5_3 port 1: left out: a rule' last_output

# The planes of a port are one port. Such a card cannot ask the nodes, and is no virtual function.
adapter xdr A link=multiplane records=per-plane "description=node07 xdr"
exits 0 nodedescd audit node07 --json
expect '["node07 mlx5_0","node07 xdr"]' reported_json '[.fabrics[].findings[] | select(.ignored | not) | .name]'
adapter vf A qp0=denied device_id=4120 "description=node07 vf"
exits 3 nodedescd audit --ask-nodes --device vf --device xdr
matches 'multi-plane' last_output
lacks 'virtual' last_output

# However many nodes are silent, no more than two packets await an answer; and a silent batch ends the asking.
for number in {1..40}; do other_host "mute$number" A "mute$number mlx5_0"; done
kill -HUP "$(sm_pid A)"
wait_active mute{1..40}
for number in {1..40}; do tune "mute$number" lose_name_reads=9; done
exits 3 strace -f -y -o trace -e trace=read,write -e status=successful nodedescd audit --ask-nodes
matches 'not asked: 16 in a row did not answer' last_output
expect 2 awk '/dev.infiniband.umad/ { waiting += /write\(/ ? 1 : -1; if (waiting > most) most = waiting } END { print most }' trace

# A board's own subnet counts for nothing, even where only what it holds can tell.
hgx_board adapters vpd=absent board_id=OTHER
exits 0 nodedescd audit --expect 'gpu[1-3],node07'
matches '^bridge0 port 1, .*left out: a board' last_output
exits 3 nodedescd audit --device bridge2 --expect gpu1
matches '^not seen: gpu1$' last_output
# With another host on it, it is a small cluster whose head node runs the SM.
other_host guest nvswitch "guest mlx5_0"
wait_active guest
exits 0 nodedescd audit --device bridge2 guest
