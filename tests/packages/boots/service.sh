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
    refused_reload
    reload
    bad_settings
    second_daemon
    image_gets_the_units_format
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

# The command fails, so that a roll-out stops, and the daemon goes on with the settings that it had.
refused_reload() {
    local pid
    pid=$(unit_property MainPID)
    echo 'formt = "%h"' >/etc/nodedescd.toml
    exits 1 systemctl reload "$UNIT"
    eventually matches 'Status: "new settings refused' systemctl status "$UNIT"
    eventually matches 'nodedescd: /etc/nodedescd.toml, line 1.*formt' journalctl --output cat --unit "$UNIT"
    expect active unit_property ActiveState
    expect "$pid" unit_property MainPID
    write_name ibp0s17 rival
    eventually expect "node07 rack7-ibp0s17" card_name mlx5_1

    : >/etc/nodedescd.toml
    systemctl reload "$UNIT"
    eventually expect "2 ports: 2 right" unit_property StatusText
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
    local since
    since=$(journalctl --lines 0 --quiet --show-cursor | sed 's/.*cursor: //')
    echo 'formt = "%h"' >/etc/nodedescd.toml
    exits 1 systemctl restart "$UNIT"
    throughout 2 expect failed unit_property ActiveState
    expect 2 unit_property ExecMainStatus
    expect 1 grep -c 'nodedescd.toml, line 1' <(journalctl --output cat --unit "$UNIT" --after-cursor "$since")
    : >/etc/nodedescd.toml
    systemctl start "$UNIT"
}

# Whichever comes second finds the lock taken, and the first goes on alone.
second_daemon() {
    exits 1 nodedescd
    expect "$(unit_property MainPID)" daemon_pid
    lacks '@.*nodedescd' cat /proc/net/unix
}

# What goes into an initramfs is read from the unit's files, and the daemon's own environment is the judge.
image_gets_the_units_format() {
    local units=/etc/systemd/system variable=RDMA_NDD_ND_FORMAT
    mkdir -p "$units/nodedescd.service.d" "/usr/local/lib/systemd/system/$UNIT.d"
    # Through the alias, with CRLF, a comment, spaces, a continued line, and a key in another section.
    printf '%s\r\n' '[Service]' "; Environment=$variable=comment" " Environment = A=1 \\" "  '$variable=%%h a-%%d'" \
        '[X-Site]' "Environment=$variable=section" >"$units/nodedescd.service.d/site.conf"
    # The one of this name in /etc hides it.
    printf '[Service]\nExecStart=\nExecStart=/bin/false\n' >"/usr/local/lib/systemd/system/$UNIT.d/format.conf"
    expect_format '%h a-%d'

    echo "$variable='%H b-%d'" >'/etc/default/rdma names'
    drop_in x-file 'EnvironmentFile=-/etc/default/rdma n*'
    expect_format '%H b-%d'
    drop_in x-unset "UnsetEnvironment=$variable"
    expect_format ''
    drop_in x-unset EnvironmentFile= "Environment=$variable=%%h\\sc\\x2d'%%d'" "UnsetEnvironment=$variable=other"
    expect_format '%h c-%d'
    drop_in y-reset EnvironmentFile= Environment=
    expect_format ''

    rm -r "$units/nodedescd.service.d" "$units/$UNIT.d"/{x-file,x-unset,y-reset}.conf
    expect_format '%h rack7-%d'
}

expect_format() {
    systemctl daemon-reload
    systemctl reset-failed "$UNIT"
    systemctl restart "$UNIT"
    expect "$1" sed -n 's/^RDMA_NDD_ND_FORMAT=//p' <(tr '\0' '\n' <"/proc/$(unit_property MainPID)/environ")
    expect "$1" nodedescd packaging image-format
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
