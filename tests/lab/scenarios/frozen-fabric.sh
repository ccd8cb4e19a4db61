# kernels: 6.12
# 24 ports on a frozen SM come first in every list. They starve no command, and their cards are not blamed.
go_stale() {
    detach last
    unplug last
    tune last description=stale
    eventually matches 'removed port' sm_log healthy
    plug last healthy
    wait_active last
    tune last "description=node07 last"
    attach last
}
fabric_without_sm frozen ports=32
fabric healthy
for name in cold{10..33}; do other_host "$name" frozen "node07 $name"; done
start_sm frozen
attach cold{10..33}
adapter last healthy traps=never
write_name last "node07 last"
pause_sm frozen

exits 1 nodedescd status --json
expect stale reported last verdict
expect unverified reported cold33 verdict
# Asked about one device, it waits for no other's SM, and so sends that none of its queries.
requests=$(count cold10 mads)
exits 1 nodedescd status last
expect "$requests" count cold10 mads
exits 1 nodedescd status --verbose --json
expect 4x jq -r '.cards[] | select(.device == "last") | .links[0].width.possible' <(last_output)
lacks 'dmesg|firmware does not' last_output
exits 1 nodedescd audit
matches 'fabric of last port 1: bad names on 1 of 2' last_output
lacks 'dmesg|firmware does not' last_output

exits 3 nodedescd --once --timeout 10
named last "node07 last"
lacks 'dmesg|firmware does not' last_output

go_stale
expect stale sm_name last
start_daemon
eventually 20 named last "node07 last"
eventually 20 expect right scraped_verdict last
