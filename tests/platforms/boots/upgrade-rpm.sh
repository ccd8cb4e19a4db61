# Each released .rpm is installed and edited, upgraded and erased, by rpm with its scriptlets.
# image: stock
# arguments: hostname=node07

# shellcheck source=tests/platforms/guest/upgrade.sh
. /lab/upgrade.sh

# Debian's rpm database is empty. tests/packages/boots/rpm.sh checks the dependencies.
install_released() {
    rpm --install --nodeps "$1/nodedescd.rpm"
}

upgrade_package() {
    rpm --upgrade --nodeps /lab/packages/next.rpm
}

remove_package() {
    rpm --erase nodedescd
}

booted() {
    local version
    begin_with_stock_daemon
    for version in 0.1.0 0.2.1; do
        upgrade_from "$version"
        cmp /etc/nodedescd.toml.rpmsave /tmp/edited.toml
        rm -f /etc/nodedescd.toml.rpm{new,save}
        expect "" leftovers
    done
}
