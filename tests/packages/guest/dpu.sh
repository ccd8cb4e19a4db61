# A host that boots an image of tests/platforms/roots/umad-install-command.sh, with an InfiniBand card from the start.
# image: dpu
# arguments: hostname=node07

early() {
    card mlx5_0 pci=0000:00:10.0
    attach mlx5_0
    eventually expect "node07 rack7-ibp0s16" card_name mlx5_0
    udevadm settle
    lacks ib_umad lsmod
}

booted() {
    expect_whole_install_command

    # With Ethernet alone, the command is left for whoever else loads the module.
    detach mlx5_0
    eventually rmmod ib_umad
    rm /run/dpu-*
    expect_no_umad_for_ethernet
    systemctl restart "$UNIT"
    # Rebuilding it takes minutes under emulation.
    rm /boot/initrd.img-*
    exits 0 dpkg --purge nodedescd
    exits 0 dpkg --install /lab/packages/first.deb
    throughout 2 lacks ib_umad lsmod

    attach mlx5_0
    expect_whole_install_command
}

expect_whole_install_command() {
    eventually expect began cat /run/dpu-log
    matches ib_umad lsmod
    eventually expect inactive systemctl is-active nodedescd-umad.service
    touch /run/dpu-may-finish
    eventually expect $'began\nfinished' cat /run/dpu-log
}
