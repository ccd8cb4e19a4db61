# The reported bug, with the driver loaded in the initramfs: both fabrics are right before switch-root, and stay so.
# image: dracut
# arguments: hostname=node07

early() {
    test -d /run/systemd/system
    race_in_initramfs
}

booted() {
    expect_clean_handover
}
