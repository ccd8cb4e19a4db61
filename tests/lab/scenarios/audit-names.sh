# `audit` on two fabrics, with three ports, against what `saquery` and the hardware say.
audit() { jq -r "$@" audit.json; }
guid_of() { printf '0x%016x' "$(fact "$1" guid)"; }
# finding CARD FILTER
finding() { audit --arg guid "$(guid_of "$1")" "[.fabrics[].findings[] | select(.guid == \$guid)][0] | $2"; }
problems() { finding "$1" '.problems // ["none"] | join(",")'; }
# sa_records FIELD: that field of each of fabric A's node records.
sa_records() { sed -n "s/^\t*$1\.\.*//p" records; }

fabric_without_sm A ports=64
switch leaf
plug leaf:1 A
for number in {1..33}; do other_host "factory$number" A "$FACTORY_NAME"; done
other_host good A "node01 HCA-1"
other_host sharp A "Mellanox Technologies Aggregation Node"
other_host empty leaf ""
other_host early leaf "localhost mlx5_0"
other_host site leaf "golden-image mlx5_0"
other_host twin1 A "node02 mlx5_0"
other_host twin2 leaf "node02 mlx5_0"
other_host hostile leaf '\x1b[2J\x0a"\xc2\x9b\xff\x7f x'
other_host full leaf "$(printf '%057d mlx5_0' 0)"
card dual ports=2 "description=node03 mlx4_0"
plug dual:1 A
plug dual:2 leaf
for number in 0 1 2; do card "mlx5_$number" "description=node07 mlx5_$number"; done
plug mlx5_0 A
plug mlx5_1 leaf
fabric_without_sm B
other_host lonely B "QLogic Infiniband HCA"
plug mlx5_2 B
start_sm A
start_sm B
attach mlx5_0 mlx5_1 mlx5_2
echo 'placeholders = ["golden-image"]' >/etc/nodedescd.toml

# The SM's LID does not tell these fabrics apart.
expect "$(port_fact mlx5_0 sm_lid)" port_fact mlx5_2 sm_lid
exits 1 nodedescd audit --json
last_output >audit.json
expect '[["mlx5_0","mlx5_1"],["mlx5_2"]]' audit -c '[.fabrics[] | [.ports[].device]]'
# Each port asks who its SM is. Then come one node table and one query for cables, on each fabric.
expect 3 count mlx5_0 sa_queries
expect 1 count mlx5_1 sa_queries
expect 3 count mlx5_2 sa_queries
expect 1 count good name_reads

on_fabric A saquery NodeRecord >records
paste <(sa_records node_type) <(sa_records node_guid) <(sa_records lid) <(sa_records NodeDescription) >table
expect $(($(grep -a ^Channel table | cut -f 2 | sort -u | wc -l) - 1)) audit '.fabrics[0].adapters'
expect "$(grep -aF "$FACTORY_NAME" table | cut -f 2,3 | sort)" \
    audit '.fabrics[0].findings[] | select(.problems == ["factory"]) | [.guid, .lid] | @tsv'
expect '[40,1]' audit -c '[.fabrics[].bad_names]'
for pair in empty=empty early=placeholder site=placeholder twin1=duplicate twin2=duplicate full=too-long \
    hostile=unprintable,quotes lonely=factory dual=none sharp=none; do
    expect "${pair#*=}" problems "${pair%=*}"
done
for name in factory33 early lonely; do
    switch=$(port_fact "$name" peer)
    expect "$(guid_of "$switch") $(port_fact "$name" peer_port)" finding "$name" '"\(.peer.guid) \(.peer.port)"'
done
matches 'HCA-1.*mlx5_0' audit '.fabrics[0].notes[]'

# Hostile bytes come through JSON whole, and reach no terminal.
expect $'\e[2J\n"\xc2\x9b\xef\xbf\xbd\x7f x' finding hostile .name
expect '' tr -d '\n -~' <audit.json
exits 1 nodedescd audit
matches '^fabric of mlx5_0 port 1, mlx5_1 port 1: bad names on 40 of 45 adapters$' last_output
matches '^41 bad names among [0-9]+ adapters on 2 fabrics$' head -n 1 <(last_output)
lacks '.{101}' last_output
expect 1 grep -c '^factory ' <(last_output)
matches '"\\u\{1b\}\[2J\\n"\\u\{9b\}.*\\u\{7f\} x"$' last_output
expect $'\xef\xbf\xbd' tr -d '\n -~' < <(last_output)

tune good "description=node04 HCA-1"
tune dual lose_name_reads=1
exits 1 nodedescd audit --ask-nodes --json
last_output >audit.json
expect '["node01 HCA-1","node04 HCA-1",["stale"]]' finding good '[.name, .own_name, .problems] | tojson'
expect '[1,null]' audit -c '.fabrics[0].counts | [.stale, .unanswered]'
expect 2 count good name_reads
expect 0 count mlx5_0 writes

# This host's own stale port shows with no node asked.
tune mlx5_1 traps=never
echo -n "node08 mlx5_1" >/sys/class/infiniband/mlx5_1/node_desc
printf 'audit_ignore = ["node02", "%s"]\n' "$(guid_of empty)" >/etc/nodedescd.toml
exits 1 nodedescd audit --json
last_output >audit.json
expect '["node07 mlx5_1","node08 mlx5_1",["stale"]]' finding mlx5_1 '[.name, .own_name, .problems] | tojson'
expect '[1,null,null]' audit -c '.fabrics[0].counts | [.stale, .duplicate, .empty]'
expect 2 count good name_reads
