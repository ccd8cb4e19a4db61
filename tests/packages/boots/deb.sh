# The .deb is installed on a running host with a stale SM, upgraded, removed and purged.
# image: stock
# arguments: hostname=node07

# shellcheck source=tests/packages/guest/life-cycle.sh
. /lab/life-cycle.sh
export DEBIAN_FRONTEND=noninteractive

install_package() {
    apt-get -qq -o Dpkg::Use-Pty=0 install /lab/packages/first.deb
}

upgrade_package() {
    dpkg -i /lab/packages/next.deb
    matches '-2$' dpkg-query -W nodedescd
}

remove_package() {
    dpkg --remove nodedescd
}

booted() {
    # Rebuilding it takes minutes under emulation; roots/deb-images.sh does that natively.
    rm /boot/initrd.img-*
    begin_with_stale_sm
    installation_mends_it
    hardware_check_puts_all_back
    upgrade_keeps_settings
    own_command_is_pointed_out
    removal_brings_stock_back
    test -e /etc/nodedescd.toml
    dpkg --purge nodedescd
    expect "" leftovers
    expect rdma-ndd daemons
}

hardware_check_puts_all_back() {
    local pid
    pid=$(unit_property MainPID)
    exits 0 nodedescd-hardware-check --yes --output /tmp/report
    matches "own trap sufficed" last_output
    matches "names back, and rdma-ndd.service runs again" last_output
    test "$(unit_property MainPID)" != "$pid"
    expect nodedescd daemons
    expect_both_right "node07 rack7-"
}

# A site's drop-in with its own ExecStart wins over ours.
own_command_is_pointed_out() {
    drop_in command ExecStart= 'ExecStart=/usr/sbin/rdma-ndd --systemd'
    exits 0 dpkg -i /lab/packages/next.deb
    matches "runs another program" last_output
    expect rdma-ndd daemons
    matches "note: the stock rdma-ndd is running" nodedescd status
    rm "/etc/systemd/system/$UNIT.d/command.conf"
    systemctl daemon-reload
    systemctl restart "$UNIT"
}
