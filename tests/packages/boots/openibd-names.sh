# Installing over cards that hold openibd's names says that they will change, and gives the line that keeps them.
# image: stock
# arguments: hostname=node07.cluster.example

# shellcheck source=tests/packages/guest/life-cycle.sh
. /lab/life-cycle.sh
# shellcheck source=tests/packages/guest/recipes.sh
. /lab/recipes.sh

booted() {
    # Rebuilding it takes minutes under emulation.
    rm /boot/initrd.img-*
    card mlx5_0 pci=0000:00:10.0
    card mlx5_1 pci=0000:00:11.0
    attach mlx5_0 mlx5_1
    eventually test -e /sys/class/infiniband/ibp0s17
    udevadm settle
    rpm --install /lab/packages/debian-files.rpm

    name_as_openibd node07
    exits 0 dpkg --install /lab/packages/first.deb
    advice_keeps_names node07 '%h HCA-%n'
    dpkg --purge nodedescd

    name_as_openibd ibnode07.cluster.example
    exits 0 rpm --install /lab/packages/first.rpm
    advice_keeps_names ibnode07.cluster.example 'ib%H HCA-%n'
    rpm --erase nodedescd

    mkdir /tmp/dist
    cp /lab/packages/first.deb /tmp/dist/nodedescd_1.deb
    cd /tmp || return
    names_stay follow_recipe /lab/source/docs/migrating.md "Keeping openibd's names"
    dpkg --purge nodedescd

    echo 'mend = false' >/etc/nodedescd.toml
    names_stay rpm --install /lab/packages/first.rpm
}

name_as_openibd() {
    eventually expect "node07 ibp0s17" card_name mlx5_1
    systemctl stop "$UNIT"
    systemctl reset-failed
    echo -n "$1 HCA-1" >/sys/class/infiniband/ibp0s16/node_desc
    echo -n "$1 HCA-2" >/sys/class/infiniband/ibp0s17/node_desc
}

# advice_keeps_names LABEL FORMAT
advice_keeps_names() {
    local line
    matches "openibd's names, which will change" last_output
    matches "\"$1 HCA-2\" to \"node07 ibp0s17\"" last_output
    line=$(last_output | grep 'format = ')
    expect "    format = \"$2\"" echo "$line"
    eventually expect "node07 ibp0s17" card_name mlx5_1

    sed -i "1i $line" /etc/nodedescd.toml
    systemctl reload rdma-ndd
    eventually expect "$1 HCA-1" card_name mlx5_0
    eventually expect "$1 HCA-2" card_name mlx5_1
}

# names_stay COMMAND...: with settings made beforehand, no name changes even for a moment, and there is nothing to say.
names_stay() {
    local writes
    name_as_openibd node07
    writes=$(count mlx5_1 writes)
    exits 0 "$@"
    lacks openibd last_output
    expect nodedescd daemons
    eventually matches '^2 ports' unit_property StatusText
    throughout 3 expect "$writes" count mlx5_1 writes
    expect "node07 HCA-2" card_name mlx5_1
}
