# The reported bug, with the driver loaded in the initramfs: both fabrics are right before switch-root, and stay so.
# image: initramfs-tools
# arguments: hostname=node07

early() {
    race_in_initramfs
}

booted() {
    expect_clean_handover
}
