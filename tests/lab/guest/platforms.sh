# Parts of today's GPU hosts, made of the cards and switches of hardware.sh.

# root_port NAME ADDRESS [SETTING...]: a slot of the processor's. A card goes in with `behind=NAME pci=ADDRESS`.
root_port() {
    card "$1" pcie_role=downstream-port pci_vendor=0x8086 device_id=0x352a "pci=$2" "${@:3}"
    attach "$1"
}

# pcie_switch NAME ABOVE UPSTREAM_ADDRESS DOWNSTREAM_ADDRESS [SETTING...]
# NAME is its downstream port. The settings are for its upstream port, NAME_up, and so for its link to ABOVE.
pcie_switch() {
    card "$1_up" pcie_role=upstream-port device_id=0x1979 "behind=$2" "pci=$3" "${@:5}"
    card "$1" pcie_role=downstream-port device_id=0x1979 "behind=$1_up" "pci=$4"
    attach "$1_up" "$1"
}

# hgx_board adapters|switches|unlisted [SETTING...]
# The subnet `nvswitch` of an HGX B200, with its SM on this host. The first word says what its GPUs are to the SA.
# The settings are for the four functions of its bridge, bridge0 to bridge3, of which two have the mark in their VPD.
hgx_board() {
    local number
    switch nvswitch 'description=MF0;node07:NVSwitch/U1' speed=HDR
    for number in {0..7}; do
        case $1 in
        adapters) card "gpu$number" ;;
        switches) switch "gpu$number" ports=1 ;;
        unlisted) break ;;
        *) fail "GPUs cannot be '$1'" || return ;;
        esac
        tune "gpu$number" 'description=GB100 Nvidia Technologies' device_id=0x2900
        plug "gpu$number" nvswitch
    done
    root_port bridge_slot 0000:04:01.0
    for number in {0..3}; do
        card "bridge$number" behind=bridge_slot "pci=0000:05:00.$number" vpd=plain device_id=4129 \
            board_id=MT_0000001121 {factory,description}='MT4129 ConnectX7   Mellanox Technologies' \
            speed=HDR width=2x pcie_speed{,_max}=16 pcie_width{,_max}=2
        tune "bridge$number" "system_guid=$(fact bridge0 guid)"
        ((number > 1)) || tune "bridge$number" vpd=switch-management
        (($# == 1)) || tune "bridge$number" "${@:2}"
        plug "bridge$number" nvswitch
    done
    attach bridge{0..3}
    start_sm bridge0
    wait_active bridge{0..3}
}

# add_ipoib_child PARENT NAME: as for a pod. It gets its carrier a moment later. `ip link delete NAME` removes it.
add_ipoib_child() {
    ip link add link "$1" name "$2" type ipoib
    ip link set "$2" up
}
