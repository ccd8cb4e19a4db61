#!/bin/bash
# Puts nodedescd into a dracut image.
# It is numbered 99, so as to see which drivers the other modules have added.
# shellcheck disable=SC2154 # dracut sets the variables

check() {
    # The helper below reads this root's settings, and not those of another.
    [[ -z $dracutsysrootdir ]] || return 1
    require_binaries /usr/sbin/nodedescd
}

depends() {
    echo udev-rules
}

# ib_umad would bring ib_core, which is how an image with an RDMA driver is told from the others.
installkernel() {
    local asked_for
    [[ -e $initdir/etc/udev/rules.d/60-nodedescd.rules ]] || return 0
    # dracut itself adds these only after the last module.
    read -ra asked_for <<<"$drivers $add_drivers $force_drivers"
    ((${#asked_for[@]} == 0)) || hostonly='' instmods "${asked_for[@]}"
    if [[ -n $(find "$initdir" -name 'ib_core.ko*') ]] || grep -qs /ib_core.ko "$srcmods/modules.builtin"; then
        hostonly='' instmods ib_umad
    fi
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
    mkdir -p "$initdir$systemdsystemunitdir/sysinit.target.wants"
    ln -sf ../rdma-ndd.service "$initdir$systemdsystemunitdir/sysinit.target.wants"
}
