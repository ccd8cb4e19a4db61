# kernels: 6.12
# An HGX board's own subnet, under each value of what is unknown about it, beside a small cluster whose SM runs here too.
# rebuild_bridge SETTING...
rebuild_bridge() {
    kill_sm bridge0
    detach bridge{0..3}
    for name in bridge{0..3}; do
        tune "$name" "$@"
        reset_firmware "$name"
    done
    attach bridge{0..3}
    start_sm bridge0
    wait_active bridge{0..3}
}
verdicts() { last_output | jq -r '[.ports | sort_by(.device)[] | .verdict] | join(" ")'; }
total() { echo $(($(count bridge0 "$1") + $(count bridge1 "$1") + $(count bridge2 "$1") + $(count bridge3 "$1"))); }
HEALTHY='internal internal internal internal right'

is_healthy() {
    exits 0 nodedescd --once
    exits 0 nodedescd status --json
    expect "$HEALTHY" verdicts
    exits 0 nodedescd health
    start_daemon
    eventually exits 0 as_nobody nodedescd status --json
    expect "$HEALTHY" verdicts
    exits 0 nodedescd --once
    stop_daemon
    expect 0 total host_traps
}

fabric_without_sm A
card head pci=0000:18:00.0 device_id=4129 vpd=plain traps=never
plug head A
attach head
start_sm head

# Known by its VPD alone.
hgx_board adapters board_id=NEW traps=never sa=silent
is_healthy
named head "node07 head"
exits 0 nodedescd status
matches 'NVSwitch' last_output

# Known by its PSID alone, which needs neither root nor a daemon.
rebuild_bridge board_id=MT_0000001121 vpd=absent sa=unsupported writes=refused
is_healthy
exits 0 as_nobody nodedescd status bridge{0..3}
matches '^bridge3 +1 +internal' last_output
matches 'NVSwitch' last_output

rebuild_bridge vpd=failing sa=answers writes=failing
is_healthy

# A read of VPD that never ends holds up no name, even one that needs every card to be identified.
rebuild_bridge vpd=plain hang_vpd=600 writes=stored
tune head hang_vpd=600
start_daemon --format '%h ib%n'
eventually matches '^node07 ib[0-9]$' sm_name head
eventually exits 0 nodedescd status --json
expect "$HEALTHY" verdicts
stop_daemon
