# The lab's own check, with no daemon: what the kernel and the diagnostics make of each kind of card.
link_of() { on_fabric A iblinkinfo --line | grep -F "\"$1 \"" | head -n 1; }
parent_of() { realpath "/sys/class/infiniband/$1/device"; }
sm_mask() { on_fabric A saquery PortInfoRecord "$(port_fact "$1" lid)" | sed -n 's/^\t*CapMask:\.*//p'; }
mask_difference() { printf '0x%x' $(($(sm_mask "$1") ^ $(<"/sys/class/infiniband/$2/ports/1/cap_mask"))); }
fabric_without_sm A speed=NDR
start_sm A
adapter mlx5_0 A "description=edr " pci=0000:00:10.0 fw_stored=16.35.4030
adapter mlx5_1 A "description=poor-cable " speed=QDR cable_speed=SDR cable_width=1x
adapter mlx5_2 A "description=split " speed=HDR cable_width=2x
adapter hfi1_0 A link=omnipath driver=hfi1
adapter mlx5_3 A link=multiplane
card mlx4_0 ports=2
tune mlx4_0:2 link=ethernet
switch lan link=ethernet
plug mlx4_0:2 lan
card vf physfn=mlx5_0 device_id=4120 pci=0000:00:11.0 pcie_speed=8 pcie_width=4
card eswitch ports=254 link=switchdev
card early attributes=missing
attach mlx4_0 vf eswitch early
cd /sys/class/infiniband || exit

matches '4X +25.78125 Gbps Active' link_of edr
matches '1X +2.5 Gbps Active.*could be' link_of poor-cable
matches '2X +53.125 Gbps Active' link_of split
expect '100 Gb/sec (2X HDR)' cat mlx5_2/ports/1/rate
matches 'LinkSpeedSupported.*10.0 Gbps' on_fabric A saquery PortInfoRecord "$(port_fact mlx5_1 lid)"
matches "ToLID.*$(port_fact A:0 lid)" on_fabric A saquery LinkRecord "$(port_fact mlx5_1 lid)"

expect MT4119 cat mlx5_0/hca_type
expect 16.35.2000 cat mlx5_0/fw_ver
expect MT_0000000008 cat mlx5_0/board_id
expect 0x1b36 cat mlx5_0/device/vendor
devlink -j dev info pci/0000:00:10.0 >/tmp/versions
expect 16.35.4030 jq -r '.info[].versions.stored["fw.version"]' /tmp/versions

expect InfiniBand cat mlx4_0/ports/1/link_layer
expect Ethernet cat mlx4_0/ports/2/link_layer
expect '4: ACTIVE' cat mlx4_0/ports/2/state
expect '4: ACTIVE' cat hfi1_0/ports/1/state

expect /sys/devices/iblab/mlx5_1 parent_of mlx5_1
expect "$(parent_of mlx5_0)" realpath vf/device/physfn
test ! -e mlx5_0/device/physfn
expect MT4120 cat vf/hca_type
expect hfi1 basename "$(readlink hfi1_0/device/driver)"
expect $'8.0 GT/s PCIe\n4\n32.0 GT/s PCIe\n16' cat vf/device/{current,max}_link_{speed,width}
expect $'32.0 GT/s PCIe\n16' cat mlx5_1/device/current_link_{speed,width}
expect Ethernet cat eswitch/ports/254/link_layer
test ! -e eswitch/device/infiniband_mad

matches 'no such file' cat early/node_guid
matches 'no such file' cat early/node_desc
tune early attributes=present
expect "$FACTORY_NAME" sysfs_name early
tune early attributes=missing
test ! -e early/node_desc

expect 0x0 mask_difference mlx5_0 mlx5_0
expect 0x400 mask_difference mlx5_3 mlx5_3
if [[ $LAB_KERNEL != 5.10 && $LAB_KERNEL != 6.1 ]]; then
    add_smi_device mlx5_3 smi0
    expect "$(parent_of mlx5_3)" parent_of smi0
    expect 0x10000 mask_difference mlx5_3 smi0
    matches "Initiated from node.* port $(port_fact mlx5_3 port_guid | cut -c 3-)" ibnetdiscover -C smi0 -P 1
    matches 'sm-A mlx5_0' ibnetdiscover -C smi0 -P 1
    exits 255 ibnetdiscover -C mlx5_3 -P 1
    printf 'through smi0' >smi0/node_desc
    expect 'through smi0' card_name mlx5_3
    expect "$FACTORY_NAME" sysfs_name mlx5_3
fi

cd / || exit
printf 'kept' >/sys/class/infiniband/mlx5_0/node_desc
kill_sm A
unload_stack
lacks ib_core lsmod
load_stack
expect kept sysfs_name mlx5_0
start_sm A
eventually expect kept sm_name mlx5_0
