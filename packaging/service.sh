# shellcheck shell=sh
# What both packages' scripts do to the service. None of it can fail an installation or a removal.

# An image's chroot may have the build host's /run mounted in it, with the host's /proc, one of its own or none.
is_running_system() {
    [ -z "${DPKG_ROOT:-}" ] && [ -d /run/systemd/system ] && grep -qsx systemd /proc/1/comm &&
        ! systemd-detect-virt --quiet --chroot
}

# Not where a site's policy forbids it.
may_touch_service() {
    is_running_system || return 1
    systemctl daemon-reload || return 1
    [ -x /usr/sbin/policy-rc.d ] || return 0
    /usr/sbin/policy-rc.d rdma-ndd.service restart || [ $? = 104 ]
}

# udev starts the unit when a device appears, which for the present ones was long ago.
start_for_present_devices() {
    set -- /sys/class/infiniband/*/node_desc
    [ -e "$1" ] || return 0
    systemctl reset-failed rdma-ndd.service 2>/dev/null || true
    systemctl start rdma-ndd.service || true
}

# The same for ib_umad. Its install command, if it has one, may take long.
load_umad_for_present_ports() {
    grep -qsx InfiniBand /sys/class/infiniband/*/ports/*/link_layer || return 0
    systemctl start --no-block nodedescd-umad.service || true
}

# Names such as "node07 HCA-1" may be about to change.
point_out_openibd_names() {
    if is_running_system; then /usr/sbin/nodedescd packaging openibd-hint || true; fi
}

# take_over first|again
take_over() {
    may_touch_service || return 0
    [ "$1" = again ] || load_umad_for_present_ports
    systemctl try-restart rdma-ndd.service || true
    # An upgrade leaves a stopped service stopped.
    [ "$1" = again ] || start_for_present_devices
    case $(systemctl show --property=ExecStart rdma-ndd.service) in
    *nodedescd*) ;;
    *) echo "nodedescd: rdma-ndd.service is masked or runs another program; see systemctl cat rdma-ndd.service" >&2 ;;
    esac
}

stop_service() {
    set -- nodedescd-metrics.timer nodedescd-audit.timer
    if may_touch_service; then systemctl stop rdma-ndd.service "$@" || true; fi
    systemctl ${DPKG_ROOT:+"--root=$DPKG_ROOT"} --quiet --no-reload disable "$@" || true
}

# The drop-in is gone, so this starts the stock daemon, if the host has one.
hand_back() {
    # A later installation must not go by what this one knew. The directory stays, since a container may share it.
    if is_running_system; then rm -f /run/nodedescd/memory /run/nodedescd/nameless; fi
    may_touch_service || return 0
    [ "$(systemctl show --property=LoadState rdma-ndd.service)" != LoadState=loaded ] || start_for_present_devices
}
