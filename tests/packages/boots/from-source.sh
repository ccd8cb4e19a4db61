# `make install` as docs/install.md has it: first beside rdma-core, then on a host without it.
# image: stock
# arguments: hostname=node07

# shellcheck source=tests/packages/guest/life-cycle.sh
. /lab/life-cycle.sh

install_package() {
    make -s -C /lab/source install NODEDESCD=nodedescd
    systemctl enable nodedescd
    systemctl restart rdma-ndd
    systemctl start nodedescd-umad
}

remove_package() {
    systemctl disable --now nodedescd nodedescd-metrics.timer nodedescd-audit.timer
    make -s -C /lab/source uninstall
    systemctl daemon-reload
}

booted() {
    begin_with_stale_sm
    installation_mends_it
    remove_package
    expect "" daemons
    systemctl start rdma-ndd
    expect rdma-ndd daemons

    dpkg --purge --force-depends rdma-core
    expect "" daemons
    kill_sm A
    kill_sm B
    rmmod ib_umad
    hostname node08
    install_package
    eventually matches ib_umad lsmod
    start_sm A
    start_sm B
    expect_both_right "node08 rack7-"
    expect nodedescd daemons
    expect /usr/local/sbin/nodedescd readlink "/proc/$(unit_property MainPID)/exe"
    systemd-analyze security --threshold 25 nodedescd >/dev/null
}
