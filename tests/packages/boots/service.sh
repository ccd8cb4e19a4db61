# The shipped unit, on a machine whose initramfs and real root both begin with no hostname.
# image: initramfs-tools

early() {
    expect '(none)' hostname
    expect nodedescd daemons
    begin_race
    end_race
    expect_nothing_written
}

booted() {
    late_hostname
    journal_and_status
    reload
    bad_settings
    sandbox
    readiness
}

late_hostname() {
    eventually expect "2 ports: 2 no-hostname" unit_property StatusText
    expect_nothing_written
    hostnamectl --transient hostname node07.cluster.example
    expect_both_right "node07 rack7-"
}

journal_and_status() {
    eventually matches 'Status: "2 ports: 2 right"' systemctl status "$UNIT"
    expect active systemctl is-active nodedescd
    eventually matches "rack7-ibp0s17" journalctl --output cat RDMA_DEVICE=ibp0s17 RDMA_PORT=1
    lacks ibp0s16 journalctl --output cat RDMA_DEVICE=ibp0s17

    # With no daemon to ask, the format comes from the unit. The exit code is about the names alone.
    systemctl stop "$UNIT"
    exits 0 nodedescd status
    matches "note: the nodedescd daemon is not running" last_output
    systemctl start "$UNIT"
}

reload() {
    local pid
    pid=$(unit_property MainPID)
    printf '[[device]]\nname = "ibp0s17"\nformat = "%%h storage"\n' >>/etc/nodedescd.toml
    systemctl reload "$UNIT"
    eventually expect "node07 storage" sm_name mlx5_1
    expect "$pid" unit_property MainPID

    kill -KILL "$pid"
    eventually expect 1 unit_property NRestarts
    eventually expect active unit_property ActiveState
}

bad_settings() {
    echo 'formt = "%h"' >/etc/nodedescd.toml
    exits 1 systemctl restart "$UNIT"
    throughout 2 expect failed unit_property ActiveState
    expect 2 unit_property ExecMainStatus
    expect 1 grep -c 'nodedescd.toml, line 1' <(journalctl --output cat --unit "$UNIT")
    : >/etc/nodedescd.toml
    systemctl start "$UNIT"
}

sandbox() {
    systemd-analyze security --threshold 25 "$UNIT" >/tmp/security
    echo "measured: $(grep -o 'Overall exposure.*: [0-9.]*' /tmp/security)"
    matches 'CapEff:.0+$' cat "/proc/$(unit_property MainPID)/status"
    matches 'Seccomp:.2' cat "/proc/$(unit_property MainPID)/status"
}

# No hostname, no SM, and a card that answers nothing.
readiness() {
    local began milliseconds
    systemctl stop "$UNIT"
    pause_sm A
    pause_sm B
    hostname localhost
    tune mlx5_0 hang_writes=3600 hang_queries=3600
    systemctl reset-failed "$UNIT"
    systemctl start "$UNIT"
    began=$(unit_property InactiveExitTimestampMonotonic)
    milliseconds=$((($(unit_property ActiveEnterTimestampMonotonic) - began) / 1000))
    echo "measured: ready $milliseconds ms after systemd began to start it (the aim is 1000)"
    at_most 15000 echo "$milliseconds"

    hostname node08
    eventually expect "node08 rack7-ibp0s17" card_name mlx5_1
    eventually matches '^D.*nodedesc-worker' ps -e -o state,comm
    systemctl stop "$UNIT"
    expect success unit_property Result
    expect "" daemons
}
