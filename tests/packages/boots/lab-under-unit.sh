# The lab's own scenarios, with the daemon run by the shipped unit and so inside its sandbox.
# image: initramfs-tools
# arguments: hostname=node07 rd.nodedescd=0
# timeout: 3600

# Between them, these make every kind of call that the daemon has. SCENARIOS=all runs the rest too.
: "${SCENARIOS:=two-fabrics hot-plug rival-writers late-umad no-qp0}"

early() {
    expect "" daemons
}

booted() {
    local scenario failed=
    rm "/etc/systemd/system/$UNIT.d/format.conf"
    # The scenarios expect a host where nothing renames devices, loads modules or starts the daemon.
    systemctl stop systemd-udevd{-control.socket,-kernel.socket,.service}
    systemctl --quiet mask nodedescd-umad.service
    [[ $SCENARIOS != all ]] || SCENARIOS=$(daemon_scenarios)
    for scenario in $SCENARIOS; do
        echo "scenario: $scenario"
        clear_away
        if ! bash /lab/under-unit.sh "/lab/scenarios/$scenario.sh" || grep -s 'panicked at' /var/log/lab/*.log; then
            tail -n 20 /var/log/lab/nodedescd.log || true
            failed+=" $scenario"
        fi
    done
    [[ -z $failed ]] || fail "these failed:$failed"
    echo "measured: $(wc -w <<<"$SCENARIOS") scenarios passed under the unit"
}

# Those that start the daemon, and are for this kernel. `unload` begins by waiting for the RDMA monitor's socket,
# which 6.1 grants only with a capability. That kernel has no monitor, so the unit loses nothing.
daemon_scenarios() {
    # These need mounts, a time namespace or a sysctl of their own around the daemon.
    local other=6.1 unfit='limits|openibd-numbers|run-directory|stalled-host-file|unreadable-cards'
    [[ $LAB_KERNEL != 6.1 ]] || other=6.12 unfit+='|unload'
    grep -l start_daemon /lab/scenarios/*.sh | xargs grep -Lx "# kernels: $other" | xargs basename -s .sh |
        grep -Evx "$unfit"
}

clear_away() {
    local pid
    systemctl stop "$UNIT"
    systemctl reset-failed
    # Whatever the last scenario left running in this guest.
    for pid in $(pidof opensm nodedescd rdma-ndd systemd-udevd); do
        kill -KILL "$pid" || true
    done
    eventually lacks 'opensm|nodedescd' ps -e -o comm
    ip -all netns delete
    eventually modprobe -r -a rdma_rxe dummy ib_umad iblab_ib
    lacks '^ib' lsmod
    rm -rf "$LAB_STATE"/opensm-* /var/log/lab /run/nodedescd /run/systemd/default-hostname
    : >/etc/nodedescd.toml
}
