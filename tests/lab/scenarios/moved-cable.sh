# kernels: 6.12
# What the daemon does next depends on what it knows, and not on what it last logged.
echo 'poll_seconds = 0' >/etc/nodedescd.toml
move_with_a_stale_name() {
    unplug moved
    tune moved description=stale sa=answers
    plug moved B
    wait_active moved
    tune moved "description=node07 moved"
}
fabric A
fabric B
adapter moved A "description=node07 moved" ipoib=yes sa=no-record
adapter lossy A traps=never lose_traps=1
lids="$(port_fact moved lid) $(port_fact moved sm_lid)"
start_daemon

# A repair counts though queries were lost in the middle of it.
eventually expect 1 count lossy host_traps
tune lossy lose_sa_queries=3
eventually 120 expect right scraped_verdict lossy
expect 1 metric repairs_total

# The SA has refused until the daemon gave up. The new fabric gives the same LIDs, so only the carrier tells.
eventually expect 2 count moved host_traps
is_quiet() { throughout 10 expect "$(count moved mads)" count moved mads; }
eventually is_quiet
while_daemon_is_stopped move_with_a_stale_name
expect "$lids" echo "$(port_fact moved lid) $(port_fact moved sm_lid)"
eventually 40 named moved "node07 moved"
eventually expect 2 metric repairs_total

# Neither a pod's child interface nor any other message changes a carrier, and a real change counts for its own port.
adapter other A ipoib=yes
eventually expect right scraped_verdict other
eventually is_quiet
queries="$(count moved sa_queries) $(count other sa_queries)"
for pod in 1 2 3; do
    add_ipoib_child ib0 "pod$pod"
    ip link set ib0 alias "round $pod"
    eventually expect 1 cat "/sys/class/net/pod$pod/carrier"
    ip link delete "pod$pod"
done
is_quiet
expect "$queries" echo "$(count moved sa_queries) $(count other sa_queries)"
bounce() { unplug other && plug other A && wait_active other; }
while_daemon_is_stopped bounce
eventually at_least $((${queries#* } + 1)) count other sa_queries
is_quiet
expect "${queries% *}" count moved sa_queries
