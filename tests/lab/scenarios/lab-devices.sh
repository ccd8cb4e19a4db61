# The lab's own check, with no daemon: what the kernel and the diagnostics make of each kind of card.
link_of() { on_fabric A iblinkinfo --line | grep -F "\"$1 \"" | head -n 1; }
fabric_without_sm A speed=NDR
start_sm A
adapter mlx5_0 A "description=edr " pci=0000:00:10.0 fw_stored=16.35.4030
adapter mlx5_1 A "description=poor-cable " speed=QDR cable_speed=SDR cable_width=1x
adapter mlx5_2 A "description=split " speed=HDR cable_width=2x
adapter hfi1_0 A link=omnipath
adapter mlx5_3 A link=multiplane
card mlx4_0 ports=2
tune mlx4_0:2 link=ethernet
switch lan link=ethernet
plug mlx4_0:2 lan
attach mlx4_0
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

if [[ $LAB_KERNEL != 6.1 ]]; then
    add_smi_device mlx5_3 smi0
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
