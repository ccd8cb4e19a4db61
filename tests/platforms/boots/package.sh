# The .deb on a running host, under that system's own systemd, udev rules and OpenSM:
# the two-fabric case, a rename, a failover and a rival, and then its removal.
# image: stock
# arguments: hostname=node07

# shellcheck source=tests/packages/guest/life-cycle.sh
. /lab/life-cycle.sh

install_package() {
    dpkg -i /lab/packages/first.deb
}

remove_package() {
    dpkg --purge nodedescd
}

booted() {
    # Rebuilding it takes minutes under emulation.
    rm -f /boot/initrd.img-*
    begin_with_stale_sm
    installation_mends_it
    matches 'Seccomp:.2' cat "/proc/$(unit_property MainPID)/status"
    rename_and_failover
    rival
    expect 0 unit_property NRestarts
    removal_brings_stock_back
    show_platform
}

# The standby has read the name before the rename, and takes over with that.
rename_and_failover() {
    sm_card standby A
    wait_active standby
    start_sm standby
    rdma dev set ibp0s16 name fast0
    eventually expect "node07 rack7-fast0" sm_name mlx5_0

    kill_sm A
    eventually expect "$(port_fact standby lid)" port_fact mlx5_0 sm_lid
    eventually 120 expect "node07 rack7-fast0" sm_name mlx5_0
}

rival() {
    printf 'node07 HCA-2' >/sys/class/infiniband/ibp0s17/node_desc
    eventually expect "node07 rack7-ibp0s17" card_name mlx5_1
    eventually expect "node07 rack7-ibp0s17" sm_name mlx5_1
    eventually exits 0 nodedescd status
}

show_platform() {
    # shellcheck disable=SC2016 # dpkg's own notation
    echo "measured: on Linux $(uname -r)$(dpkg-query -W -f ', ${Package} ${Version}' opensm rdma-core systemd)"
}
