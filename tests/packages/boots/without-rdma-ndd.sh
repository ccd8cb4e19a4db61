# This rdma-core has no rdma-ndd and loads no module, as DOCA's may not, and this systemd lacks modprobe@, as 239 does.
# Both packages give a running service all the same: at boot, on installation, and when a device comes.
# image: initramfs-tools
# arguments: hostname=node07 rd.nodedescd=0

early() {
    mkdir /lab/disk
    eventually mount -t ext4 /dev/vda /lab/disk
    rm /lab/disk/usr/{sbin/rdma-ndd,lib/udev/rules.d/{60-rdma-ndd,90-rdma-ulp-modules}.rules}
    rm /lab/disk/usr/lib/systemd/system/{rdma-ndd,modprobe@}.service
    # Rebuilding it takes minutes under emulation.
    rm /lab/disk/boot/initrd.img-*
    umount /lab/disk

    card mlx5_0 pci=0000:00:10.0
    attach mlx5_0
    eventually matches ib_umad lsmod
    eventually rmmod ib_umad
}

booted() {
    expect_service node07
    expect active systemctl is-active nodedescd
    systemd-analyze security --threshold 25 "$UNIT" >/dev/null
    removal_is_quiet dpkg --purge nodedescd

    hostname node08
    rpm --install /lab/packages/{debian-files,first}.rpm
    expect_service node08
    systemctl stop "$UNIT"
    rmmod ib_umad
    reset_firmware mlx5_0
    expect_service node08
    removal_is_quiet rpm --erase nodedescd

    hostname node09
    dpkg --install /lab/packages/first.deb
    expect_service node09
    fabric A
    plug mlx5_0 A
    eventually expect "1 port: 1 right" unit_property StatusText
}

# expect_service HOST
expect_service() {
    eventually expect "$1 rack7-ibp0s16" card_name mlx5_0
    eventually matches ib_umad lsmod
    expect "$(unit_property MainPID)" daemon_pid
    expect "" systemctl --failed --no-legend
}

removal_is_quiet() {
    exits 0 "$@"
    lacks 'failed|not found' last_output
    expect "" daemons
    expect not-found unit_property LoadState
    rmmod ib_umad
}
