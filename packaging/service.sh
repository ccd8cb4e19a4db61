# shellcheck shell=sh
# What both packages' scripts do to the service. None of it can fail an installation or a removal.

# An image's chroot may have the build host's /run mounted in it.
is_running_system() {
    [ -z "${DPKG_ROOT:-}" ] && [ -d /run/systemd/system ] && ! systemd-detect-virt --quiet --chroot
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

# take_over first|again
take_over() {
    may_touch_service || return 0
    systemctl try-restart rdma-ndd.service || true
    # An upgrade leaves a stopped service stopped.
    [ "$1" = again ] || start_for_present_devices
    case $(systemctl show --property=ExecStart rdma-ndd.service) in
    *nodedescd*) ;;
    *) echo "nodedescd: rdma-ndd.service is masked or runs another program; see systemctl cat rdma-ndd.service" >&2 ;;
    esac
}

stop_service() {
    if may_touch_service; then systemctl stop rdma-ndd.service nodedescd-metrics.timer || true; fi
    systemctl ${DPKG_ROOT:+"--root=$DPKG_ROOT"} --quiet --no-reload disable nodedescd-metrics.timer || true
}

# The drop-in is gone, so this starts the stock daemon, if the host has one.
hand_back() {
    if is_running_system; then rm -rf /run/nodedescd; fi
    may_touch_service || return 0
    [ "$(systemctl show --property=LoadState rdma-ndd.service)" != LoadState=loaded ] || start_for_present_devices
}
