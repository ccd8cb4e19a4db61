# kernels: 6.12
# timeout: 900
# memory: 768
# A whole HGX host: eight ConnectX-8 with their SMI devices, the NVSwitch bridge, a bonded BlueField-3 on Ethernet, two
# virtual functions and a sub-function. With no settings but the format, it is healthy from boot through a
# failover and a firmware reset.
CARDS=(mlx5_{0..7})
VIRTUAL=(mlx5_{8..10})
SUMMARY='8 right, 1 ethernet, 3 virtual, 4 internal, 8 sub-device'

build_host() {
    local number bus address
    for number in {0..7}; do
        bus=0000:$((number + 1))
        root_port "slot$number" "${bus}0:01.0"
        pcie_switch "switch$number" "slot$number" "${bus}1:00.0" "${bus}2:00.0" pcie_speed_max=64
        tune "switch$number" pcie_speed_max=64
        card "mlx5_$number" "behind=switch$number" "pci=${bus}3:00.0" pcie_speed{,_max}=64 device_id=4131 vpd=plain \
            {factory,description}='MT4131 ConnectX8   Mellanox Technologies' link=multiplane speed=XDR ipoib=yes
        plug "mlx5_$number" A
    done
    # What is unknown of XDR, in each combination.
    for number in 2 3 6 7; do tune "mlx5_$number" records=per-plane; done
    for number in 1 3; do tune "mlx5_$number" traps=never; done
    for number in 4 5 6 7; do tune "mlx5_$number" lid_smps=lost; done

    card mlx5_bond_0 pci=0000:a0:00.0 device_id=41692 link=ethernet
    switch lan link=ethernet
    plug mlx5_bond_0 lan
    for address in 1 2; do
        card "mlx5_$((7 + address))" physfn=mlx5_0 behind=switch0 "pci=0000:13:00.$address" device_id=4126
    done
    card mlx5_10 subfunction_of=mlx5_0 sfnum=88
    for name in "${VIRTUAL[@]}"; do
        tune "$name" sa=no-record qp0=denied sm_disabled=yes pcie_speed=unknown pcie_width=0
        plug "$name" A
    done
}

# The SMs have read the factory's names, and the daemon waits for the drivers.
boot() {
    local number
    start_sm A
    start_sm second
    wait_active "${CARDS[@]}" "${VIRTUAL[@]}"
    start_daemon
    attach bridge{0..3} "${CARDS[@]}" mlx5_bond_0 "${VIRTUAL[@]}"
    for number in {0..7}; do add_smi_device "mlx5_$number" "smi$number"; done
    start_sm bridge0
}

power_off() {
    local name
    stop_daemon
    kill_sm bridge0
    kill_sm second
    detach "${VIRTUAL[@]}" bridge{0..3} "${CARDS[@]}" mlx5_bond_0
    for name in "${VIRTUAL[@]}" bridge{0..3} "${CARDS[@]}" mlx5_bond_0; do reset_firmware "$name"; done
    rm -r /run/nodedescd
}

card_names() { for name in "${CARDS[@]}" bridge{0..3} mlx5_bond_0; do card_name "$name"; done; }
sm_holds_the_cards_names() {
    on_fabric A saquery NodeRecord >records
    for name in "${CARDS[@]}"; do
        grep -A 8 "node_guid\.*$(fact "$name" guid)" records | grep -q "NodeDescription\.*$(card_name "$name")\$" ||
            fail "the SM does not hold $name's name" || return
    done
}
has_been_up() { ((SECONDS > booted_at + $1)); }
daemon_counts() { scrape | sed -n 's/^nodedescd_port_verdict.*verdict="\(.*\)"} 1$/\1/p' | sort | uniq -c | xargs; }

# shows STATUS ARGUMENT...: the command exits so, and its screen fits.
shows() {
    exits "$1" nodedescd "${@:2}"
    lacks '^.{101}' last_output
}

settle() {
    eventually 120 sm_holds_the_cards_names
    eventually 120 expect '1 ethernet 4 internal 8 right 8 sub-device 3 virtual' daemon_counts
}

check_every_command() {
    shows 0 status
    expect "24 ports: $SUMMARY" head -n 1 <(last_output)
    matches '^mlx5_0 +1 +right' sed -n 4p <(last_output)
    matches 'NVSwitch' last_output
    lacks 'fabric [0-9]|note:' last_output
    exits 0 as_nobody nodedescd status
    expect "24 ports: $SUMMARY" head -n 1 <(last_output)
    shows 0 status --verbose
    expect "24 ports: $SUMMARY" sed '/^$/q' <(last_output)
    expect 8 grep -c 'limited by the slot' <(last_output)
    exits 0 nodedescd status --prometheus
    expect 13 grep -c '^nodedescd_pcie_degraded.* 0$' <(last_output)

    shows 0 --once --dry-run
    exits 0 nodedescd --once --json
    expect false jq .changed <(last_output)
    shows 0 preview
    for name in mlx5_3 bridge2; do matches "^$name +\"$(card_name $name)\"" last_output; done
    shows 0 health
    expect '' last_output
    shows 0 health --grace 0

    shows 0 audit --expect 'node[07-08]'
    matches '^0 bad names among 21 adapters on 1 fabric; 2 of 2 hosts found' last_output
    matches '^bridge0.*left out' last_output
    shows 0 audit node07
    matches "\"$(card_name mlx5_3)\"" last_output
    shows 3 audit --ask-nodes
    matches 'multi-plane' last_output
}

fabric_without_sm A ports=32 speed=XDR
sm_card second A
for number in {0..7}; do other_host "peer$number" A "node08 mlx5_$number"; done
hgx_board adapters
kill_sm bridge0
detach bridge{0..3}
build_host

for format in '%h %d' '%h HCA-%n'; do
    echo "format = \"$format\"" >/etc/nodedescd.toml
    boot
    booted_at=$SECONDS
    settle
    check_every_command
    names=$(card_names)
    expect 13 grep -c '^node07 ' <(sort -u <<<"$names")

    kill_sm A
    eventually expect "$(port_fact second lid)" port_fact mlx5_7 sm_lid
    settle
    exits 0 nodedescd health --grace 0

    # The numbering of %n closes 20 s after the last card has come.
    eventually has_been_up 25
    reset_firmware mlx5_3
    add_smi_device mlx5_3 smi3
    settle
    check_every_command
    expect "$names" card_names
    lacks 'WARN|ERROR' daemon_log
    for name in bridge{0..3}; do expect 0 count "$name" host_traps; done
    exits 0 nodedescd reload
    power_off
done
