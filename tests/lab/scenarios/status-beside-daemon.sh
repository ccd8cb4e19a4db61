# kernels: 6.12
# Beside a daemon, `status` tells what that is doing in place of advising --once, and --once is the daemon's work.
fabric A
adapter calm A
adapter deaf A traps=never lose_traps=1000
adapter fought A
start_daemon
eventually at_least 1 count deaf host_traps
eventually expect right scraped_verdict calm
while sleep 0.2; do write_name fought rival; done &
rival=$!
eventually at_least 4 metric overwrites_total

is_shown_fighting() {
    exits 1 "$@" nodedescd status --json && expect wrong-card reported fought verdict &&
        matches 'another program' reported fought advice
}
for user in command as_nobody; do
    eventually is_shown_fighting $user
    expect right reported calm verdict
    expect "node07 calm" reported calm sm
    expect stale reported deaf verdict
    matches 'after [0-9]+ traps?; next try' reported deaf advice
    lacks 'run nodedescd --once' last_output
done
matches '^calm .* right .* [0-9]+ (s|min)$' as_nobody nodedescd status
kill $rival

tune deaf lose_traps=0
writes=$(count calm writes)
exits 2 as_nobody nodedescd --once
expect "$writes" count calm writes
counted=$(metric writes_total)
exits 0 nodedescd --once
expect $((writes + 1)) count calm writes
at_least $((counted + 3)) metric writes_total
exits 0 as_nobody nodedescd status --prometheus
for name in calm deaf fought; do named $name "node07 $name"; done
at_least 5000000 port_fact deaf host_trap_gap
