# A host-only dracut image has the /etc/hostname of the host that built it, and systemd gives the machine that name.
# A real root with no name of its own keeps it. It is never published, and the true name is when it comes.
# image: dracut
# image-file: /etc/hostname buildhost

early() {
    expect buildhost hostname
    expect nodedescd daemons
    begin_race
    end_race
    throughout 3 expect_nothing_written
}

booted() {
    expect buildhost hostname
    eventually expect "2 ports: 2 no-hostname" unit_property StatusText
    expect_nothing_written
    hostname node07
    expect_both_right "node07 rack7-"
}
