# What the booted tests share, beside the lab's library.

UNIT=rdma-ndd.service

# unit_property NAME
unit_property() {
    systemctl show --value --property "$1" "$UNIT"
}

# The number and the name of every daemon that is running, ours or the stock one. A worker's parent is not 1.
daemon_processes() {
    { cat /proc/[0-9]*/stat 2>/dev/null || true; } | sed -nE 's/^([0-9]+) \((nodedescd|rdma-ndd)\) . 1 .*/\1 \2/p'
}

daemons() {
    daemon_processes | cut -d ' ' -f 2
}

daemon_pid() {
    daemon_processes | cut -d ' ' -f 1
}

# drop_in NAME LINE...: a site's own settings for the service.
drop_in() {
    mkdir -p "/etc/systemd/system/$UNIT.d"
    printf '%s\n' '[Service]' "${@:2}" >"/etc/systemd/system/$UNIT.d/$1.conf"
    systemctl daemon-reload
}

# It leaves the card `roce` attached.
expect_no_umad_for_ethernet() {
    card roce link=ethernet
    attach roce
    eventually matches '^node07 ' card_name roce
    udevadm settle
    throughout 1 lacks ib_umad lsmod
}

# The lab's SMs need ib_umad too, so this comes first, or it would prove nothing.
expect_umad_follows_device() {
    expect_no_umad_for_ethernet
    detach roce
    card probe
    attach probe
    eventually matches ib_umad lsmod
    detach probe
}

# The 2020 report: mlx5_0 is Active on fabric A when its driver comes, while fabric B's SM has read mlx5_1's
# factory name and is still busy. rdma-core's rule renames the devices to ibp0s16 and ibp0s17.
begin_race() {
    modprobe ib_umad
    fabric A
    fabric B
    adapter mlx5_0 A pci=0000:00:10.0
    card mlx5_1 pci=0000:00:11.0
    plug_and_stall_sm mlx5_1 B
    attach mlx5_1
}

# end_race [NAME]: fabric B comes up, after mlx5_1 has been given that name.
end_race() {
    (($# == 0)) || eventually expect "$1" card_name mlx5_1
    expect Init fact mlx5_1:1 state
    resume_sm B
    wait_active mlx5_1
}

# expect_both_right PREFIX: as in "node07 ", which the device's name follows.
expect_both_right() {
    eventually expect "$1ibp0s16" sm_name mlx5_0
    eventually expect "$1ibp0s17" sm_name mlx5_1
}

expect_nothing_written() {
    expect 0 count mlx5_0 writes
    expect 0 count mlx5_1 writes
}

# The early stage of a machine that has its name from the start.
race_in_initramfs() {
    expect nodedescd daemons
    expect_umad_follows_device
    begin_race
    end_race "node07 rack7-ibp0s17"
    expect_both_right "node07 rack7-"
    at_least 1 count mlx5_1 host_traps
    daemon_pid >"$LAB_STATE/early-pid"
    activity >"$LAB_STATE/early-activity"
}

# All that could have changed a name, on a card or at an SM.
activity() {
    local card
    for card in mlx5_0 mlx5_1; do
        echo "$card: $(count "$card" writes) writes, $(count "$card" host_traps) traps"
    done
}

expect_clean_handover() {
    test ! -e "/proc/$(<"$LAB_STATE/early-pid")"
    eventually expect "2 ports: 2 right" unit_property StatusText
    expect nodedescd daemons
    expect "$(daemon_pid)" unit_property MainPID
    expect "$(<"$LAB_STATE/early-activity")" activity
    expect_both_right "node07 rack7-"
    exits 0 nodedescd status
    lacks note: last_output
    expect "" systemctl --failed --no-legend
}
