# The lab's own check, with no daemon: the SA's faults, partitions, cables and failover.
ask_from() { saquery -C "$1" -P 1 -t 300 "${@:2}"; }
node_records() { on_fabric A saquery NodeRecord | grep -c NodeDescription; }
cat >partitions.conf <<'END'
Default=0x7fff : ALL=limited, SELF=full ;
Jobs=0x0002, indx0 : ALL=full ;
END
fabric_without_sm A ports=64
fabric B
for number in {1..40}; do other_host "host$number" A "host$number \x1b[2J"; done
start_sm A -P partitions.conf
adapter mlx5_0 A ipoib=yes

expect 'host7 \x1b[2J' card_name host7
expect 43 node_records
lacks 'ERR [0-9A-F]{4}' sm_log A
expect 0x8002 cat /sys/class/infiniband/mlx5_0/ports/1/pkeys/0
expect 0x7fff cat /sys/class/infiniband/mlx5_0/ports/1/pkeys/1

expect 1 cat /sys/class/net/ib0/carrier
unplug mlx5_0
expect 0 cat /sys/class/net/ib0/carrier
plug mlx5_0 B
wait_active mlx5_0
expect 1 cat /sys/class/net/ib0/carrier
lid=$(port_fact mlx5_0 lid)

eventually matches "$FACTORY_NAME" ask_from mlx5_0 NodeRecord "$lid"
tune mlx5_0 sa=distrustful
matches 'timed out' ask_from mlx5_0 NodeRecord "$lid"
eventually matches 'Base version' ask_from mlx5_0 ClassPortInfo
tune mlx5_0 sa=silent
matches 'timed out' ask_from mlx5_0 ClassPortInfo
tune mlx5_0 sa=busy
matches 'busy' ask_from mlx5_0 NodeRecord "$lid"

adapter mlx5_1 B grh=required
matches 'invalid argument' ask_from mlx5_1 NodeRecord "$lid"
adapter mlx5_2 B qp0=absent
exits 255 smpquery -C mlx5_2 NodeDesc "$lid"
adapter mlx5_3 B qp0=denied
matches 'not permitted' smpquery -C mlx5_3 NodeDesc "$lid"

fabric_without_sm C
card mlx5_4
plug mlx5_4 C
reserve_lid mlx5_4 C 49151
start_sm C
wait_active mlx5_4
attach mlx5_4
expect 49151 port_fact mlx5_4 lid
eventually matches "$FACTORY_NAME" ask_from mlx5_4 NodeRecord 49151

sm_card standby B
wait_active standby
start_sm standby
matches 'STANDBY' sm_log standby
kill_sm B
eventually expect "$(port_fact standby lid)" port_fact mlx5_0 sm_lid
eventually expect "$FACTORY_NAME" sm_name mlx5_0
