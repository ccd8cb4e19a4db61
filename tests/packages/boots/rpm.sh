# The .rpm is installed on a running host with a stale SM, upgraded and erased, by rpm with its scriptlets.
# image: stock
# arguments: hostname=node07

# shellcheck source=tests/packages/guest/life-cycle.sh
. /lab/life-cycle.sh

install_package() {
    exits 1 rpm --install /lab/packages/first.rpm
    matches "systemd >= 239 is needed" last_output
    rpm --install /lab/packages/{debian-files,first}.rpm
    rpm --verify nodedescd
}

upgrade_package() {
    rpm --upgrade /lab/packages/next.rpm
    expect 2 rpm --query --queryformat '%{RELEASE}' nodedescd
}

remove_package() {
    rpm --erase nodedescd
}

booted() {
    # Rebuilding it takes minutes under emulation; roots/dracut-images.sh does that natively.
    rm /boot/initrd.img-*
    begin_with_stale_sm
    installation_mends_it
    upgrade_keeps_settings
    removal_brings_stock_back
    # rpm keeps edited settings, and nothing else.
    expect /etc/nodedescd.toml.rpmsave leftovers
}
