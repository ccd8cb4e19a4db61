#!/bin/bash
# Puts nodedescd into a dracut image.
# It does so whether or not the image has an RDMA driver, since a later module may add one.
# shellcheck disable=SC2154 # dracut sets the variables

check() {
    # The helper below reads this root's settings, and not those of another.
    [[ -z $dracutsysrootdir ]] || return 1
    require_binaries /usr/sbin/nodedescd
}

depends() {
    echo udev-rules
}

installkernel() {
    hostonly='' instmods ib_umad
}

install() {
    local reason
    inst_hook cmdline 01 "$moddir/nodedescd-hostname.sh"
    if ! reason=$(/usr/share/nodedescd/initramfs/populate "$initdir"); then
        dwarn "$reason"
        return 0
    fi
    inst_multiple /usr/sbin/nodedescd rm sleep
    inst_multiple -o "$udevdir/rdma_rename"
    if dracut_module_included systemd; then
        nodedescd_install_unit
    else
        inst_hook pre-udev 01 "$moddir/nodedescd-start.sh"
        inst_hook cleanup 99 "$moddir/nodedescd-stop.sh"
    fi
}

# Under the real root's name for it, so that its journal goes back to the first write.
nodedescd_install_unit() {
    local unit=$systemdsystemunitdir/rdma-ndd.service
    inst_simple "$moddir/nodedescd.service" "$unit"
    inst_simple "$moddir/00-nodedescd.conf" "$unit.d/00-nodedescd.conf"
    inst_simple "$moddir/initramfs.conf" "$unit.d/10-initramfs.conf"
    # A udev rule loads ib_umad here, and only on a machine that has a device.
    sed -i 's/ modprobe@ib_umad.service//' "$initdir$unit"
    mkdir -p "$initdir$systemdsystemunitdir/sysinit.target.wants"
    ln -sf ../rdma-ndd.service "$initdir$systemdsystemunitdir/sysinit.target.wants"
}
