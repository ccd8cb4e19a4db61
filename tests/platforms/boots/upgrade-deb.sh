# Each released .deb is installed and edited, upgraded with nobody there to answer a question, removed and purged.
# image: stock
# arguments: hostname=node07

# shellcheck source=tests/platforms/guest/upgrade.sh
. /lab/upgrade.sh
export DEBIAN_FRONTEND=noninteractive

install_released() {
    dpkg -i "$1/nodedescd.deb"
}

upgrade_package() {
    apt-get -qq -o Dpkg::Use-Pty=0 install /lab/packages/next.deb
}

remove_package() {
    dpkg --remove nodedescd
}

booted() {
    begin_with_stock_daemon
    upgrade_from 0.1.0
    purge
    upgrade_from 0.2.1 upgrade_and_restart_later
    purge
}

purge() {
    cmp /etc/nodedescd.toml /tmp/edited.toml
    dpkg --purge nodedescd
    expect "" leftovers
}
