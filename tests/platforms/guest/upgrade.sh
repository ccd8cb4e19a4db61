# An upgrade from the released package, with edited settings, on a running host.
# A test gives install_released, upgrade_package and remove_package.

# shellcheck source=tests/packages/guest/life-cycle.sh
. /lab/life-cycle.sh

upgrade_from_release() {
    local pid
    # Rebuilding it takes minutes under emulation; roots/upgrade-images.sh does that natively.
    rm /boot/initrd.img-*
    begin_with_stale_sm
    install_released
    cat /lab/edits.toml >>/etc/nodedescd.toml
    cp /etc/nodedescd.toml /tmp/edited.toml
    systemctl reload "$UNIT"
    expect_edited_names node07
    pid=$(unit_property MainPID)
    activity >/tmp/activity

    upgrade_package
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

# expect_edited_names HOST
expect_edited_names() {
    eventually expect "$1 rack7-ibp0s16" sm_name mlx5_0
    eventually expect "$1 storage" sm_name mlx5_1
    eventually matches "2 right" unit_property StatusText
}
