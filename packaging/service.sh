# shellcheck shell=sh
# What both packages' scripts do to the service. None of it can fail an installation or a removal.

# Not in a chroot, and not where a site's policy forbids it.
may_touch_service() {
    [ -z "${DPKG_ROOT:-}" ] && [ -d /run/systemd/system ] || return 1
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
    if may_touch_service; then systemctl stop rdma-ndd.service || true; fi
}

# The drop-in is gone, so this starts the stock daemon.
hand_back() {
    rm -rf "${DPKG_ROOT:-}/run/nodedescd"
    if may_touch_service; then start_for_present_devices; fi
}
