# An upgrade from a released package, with edited settings, on a running host.
# A test gives install_released, upgrade_package and remove_package.

# shellcheck source=tests/packages/guest/life-cycle.sh
. /lab/life-cycle.sh

begin_with_stock_daemon() {
    # Rebuilding it takes minutes under emulation; roots/upgrade-images.sh does that natively.
    rm /boot/initrd.img-*
    begin_with_stale_sm
}

# upgrade_from VERSION [UPGRADE]: UPGRADE is a function to use in place of upgrade_package.
upgrade_from() {
    local pid
    systemctl reset-failed
    install_released "/lab/released/$1"
    cat "/lab/edits-$1.toml" >>/etc/nodedescd.toml
    cp /etc/nodedescd.toml /tmp/edited.toml
    systemctl reload "$UNIT"
    expect_edited_names node07
    pid=$(unit_property MainPID)
    activity >/tmp/activity

    "${2:-upgrade_package}"
    cmp /etc/nodedescd.toml /tmp/edited.toml
    expect nodedescd daemons
    test "$(unit_property MainPID)" != "$pid"
    cmp /lab/source/nodedescd "/proc/$(unit_property MainPID)/exe"
    eventually matches "2 right" unit_property StatusText
    exits 0 nodedescd status
    # The names were right, so the fabric is left alone.
    expect "$(</tmp/activity)" activity

    hostname node08
    expect_edited_names node08
    hostname node07
    removal_brings_stock_back
}

# A site's policy forbids the restart, so the new commands meet the old daemon. They say so, and do not fight it.
upgrade_and_restart_later() {
    local pid
    pid=$(unit_property MainPID)
    printf '#!/bin/sh\nexit 101\n' >/usr/sbin/policy-rc.d
    chmod +x /usr/sbin/policy-rc.d
    upgrade_package
    rm /usr/sbin/policy-rc.d

    exits 0 nodedescd status
    matches "another release" last_output
    exits 1 nodedescd --once --format '%h other'
    matches "another release" last_output
    exits 1 systemctl reload "$UNIT"
    eventually matches "cannot reload: .*another release" journalctl --output cat --unit "$UNIT"
    expect "$pid" unit_property MainPID
    systemctl restart "$UNIT"
}

# expect_edited_names HOST
expect_edited_names() {
    eventually expect "$1 rack7-ibp0s16" sm_name mlx5_0
    eventually expect "$1 storage" sm_name mlx5_1
    eventually matches "2 right" unit_property StatusText
}
