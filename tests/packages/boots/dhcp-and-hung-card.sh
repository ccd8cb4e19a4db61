# An initramfs-tools image holds the name of the host that built it, and the machine's own comes by DHCP.
# One card's firmware hangs from then on, and holds up neither the other cards nor the boot.
# image: initramfs-tools
# image-file: /etc/hostname buildhost

early() {
    hostname -F /etc/hostname
    expect buildhost hostname
    begin_race
    throughout 3 expect_nothing_written

    card hung hang_writes=3600
    attach hung
    /bin/ipconfig -t 60 -c dhcp -d "$(basename /sys/bus/virtio/devices/*/net/*)"
    expect node07 hostname
    end_race "node07 rack7-ibp0s17"
    expect_both_right "node07 rack7-"
    eventually expect 1 count hung writes
    daemon_pid >"$LAB_STATE/early-pid"
    # Nor does a daemon that will not stop.
    kill -STOP "$(<"$LAB_STATE/early-pid")"
}

booted() {
    test ! -e "/proc/$(<"$LAB_STATE/early-pid")"
    eventually matches "2 right" unit_property StatusText
    expect "$FACTORY_NAME" card_name hung

    # The workers that the firmware was holding end as soon as it lets go.
    tune hung hang_writes=0
    eventually matches '^node07 rack7-' card_name hung
    eventually lacks nodedesc-worker ps -e -o comm
    expect nodedescd daemons
}
