# The daemon cannot start in the initramfs. The boot goes on, and the real root's daemon names the card.
# The rule is like one of rdma-core's own dracut module, by which systemd knows the device before switch-root.
# image: dracut
# image-file: /etc/nodedescd.toml formt = 1
# image-file: /etc/udev/rules.d/90-tag.rules SUBSYSTEM=="infiniband", TAG+="systemd"
# arguments: hostname=node07

early() {
    eventually expect "" daemons
    card mlx5_0 pci=0000:00:10.0
    attach mlx5_0
    eventually test -e /sys/class/infiniband/ibp0s16
    expect 0 count mlx5_0 writes
}

booted() {
    matches 'nodedescd.toml, line 1' journalctl --output cat --unit "$UNIT"
    eventually expect "node07 rack7-ibp0s16" card_name mlx5_0
    expect "" systemctl --failed --no-legend
}
