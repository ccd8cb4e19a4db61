# The life of a package on a running host. A test gives install_package, upgrade_package and remove_package.

# The stock daemon has lost the race: both cards are right, and fabric B's SM is not.
begin_with_stale_sm() {
    drop_in format 'Environment="RDMA_NDD_ND_FORMAT=%%h rack7-%%d"'
    begin_race
    # Given a rename, the stock daemon writes the new name only when something else wakes it.
    eventually test -e /sys/class/infiniband/ibp0s17
    udevadm settle
    systemctl restart "$UNIT"
    end_race "node07 rack7-ibp0s17"
    expect rdma-ndd daemons
    expect "$FACTORY_NAME" sm_name mlx5_1
}

installation_mends_it() {
    install_package
    expect nodedescd daemons
    expect_both_right "node07 rack7-"
    echo "measured: the SM read the name $(ms_from_start_to_named) ms after the package started the service"
    exits 0 nodedescd status
    lacks note: last_output
}

ms_from_start_to_named() {
    local started
    started=$(systemctl show --value --timestamp=us+utc --property ExecMainStartTimestamp "$UNIT")
    echo $((($(port_fact mlx5_1 name_read_at) - $(date --date "$started" +%s%6N)) / 1000))
}

upgrade_keeps_settings() {
    local pid
    pid=$(unit_property MainPID)
    printf '[[device]]\nname = "ibp0s17"\nformat = "%%h storage"\n' >>/etc/nodedescd.toml
    cp /etc/nodedescd.toml /tmp/edited.toml
    upgrade_package
    cmp /etc/nodedescd.toml /tmp/edited.toml
    expect nodedescd daemons
    test "$(unit_property MainPID)" != "$pid"
    eventually expect "node07 storage" sm_name mlx5_1
}

removal_brings_stock_back() {
    remove_package
    expect rdma-ndd daemons
    expect active unit_property ActiveState
    eventually expect "node07 rack7-ibp0s17" card_name mlx5_1
}

# Whatever has our name, or is in our drop-in's directory, outside the tests' own files.
# Our directory in /run stays until the next boot.
leftovers() {
    find / /run -xdev \( -path /lab -o -path /run/nodedescd \) -prune -o \( -name '*nodedescd*' -o -path '/usr/*/rdma-ndd.service.d' \) -print
}
