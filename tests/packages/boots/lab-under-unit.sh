# The lab's own scenarios, with the daemon run by the shipped unit and so inside its sandbox.
# image: initramfs-tools
# arguments: hostname=node07 rd.nodedescd=0
# timeout: 3600

# Between them, these make every kind of call that the daemon has.
: "${SCENARIOS:=two-fabrics hostname-change hot-plug late-umad late-port no-qp0 format-variable}"

early() {
    expect "" daemons
}

booted() {
    local scenario
    rm "/etc/systemd/system/$UNIT.d/format.conf"
    # The scenarios expect a host where nothing renames devices, loads modules or starts the daemon.
    systemctl stop systemd-udevd{-control.socket,-kernel.socket,.service}
    for scenario in $SCENARIOS; do
        echo "scenario: $scenario"
        clear_away
        bash /lab/under-unit.sh "/lab/scenarios/$scenario.sh"
    done
    lacks 'panicked at' journalctl --output cat --unit "$UNIT"
}

clear_away() {
    systemctl stop "$UNIT"
    systemctl reset-failed
    pkill -KILL -x opensm || true
    eventually lacks opensm ps -e -o comm
    ip -all netns delete
    eventually modprobe -r -a rdma_rxe dummy ib_umad iblab_ib
    lacks '^ib' lsmod
    rm -rf "$LAB_STATE"/opensm-* /var/log/lab /run/nodedescd
    : >/etc/nodedescd.toml
}
