# The lab's own check, with no daemon: the parts of a modern host, as the kernel and the diagnostics see them.
records_of() { on_fabric A saquery NodeRecord | grep -c "node_guid\.*$(fact "$1" guid)"; }
fields_of() { on_fabric A saquery NodeRecord "$(port_fact "$1" lid)" | sed -n "s/^\t*$2\.*//p" | xargs; }
ask_from() { saquery -C "$1" -P 1 -t 300 "${@:2}"; }
port_files() { (cd "/sys/class/infiniband/$1/ports/1" && cat "${@:2}" | xargs); }
fabric A
root_port slot 0000:15:01.0 pcie_speed_max=16
pcie_switch inner slot 0000:16:00.0 0000:17:00.0 pcie_speed=16 pcie_width=4
adapter mlx5_0 A behind=inner pci=0000:18:00.0 device_id=4129 ipoib=yes system_guid=0 unassigned_lid=65535
adapter sf A subfunction_of=mlx5_0 sfnum=88 sm_disabled=yes has_smi=0 "system_guid=$(fact mlx5_0 guid)"
adapter planes A records=per-plane lid_smps=lost lost_link=clears-lids
adapter twin A records=duplicate lid_smps=refused
card uncabled unassigned_lid=65535
attach uncabled
cd /sys/class/infiniband || exit

expect /sys/devices/iblab/0000:15:01.0/0000:16:00.0/0000:17:00.0/0000:18:00.0 realpath mlx5_0/device
expect $'0x15b3\n0x1021' cat mlx5_0/device/{vendor,device}
expect $'16.0 GT/s PCIe\n4\n16.0 GT/s PCIe\n16' cat mlx5_0/device/../../../{current,max}_link_{speed,width}

expect "$(realpath mlx5_0/device)/mlx5_core.sf.2" realpath sf/device
expect $'88\nMT4129' cat sf/device/sfnum sf/hca_type
expect 1024 echo $(($(port_files sf cap_mask) & 0x400))
[[ $LAB_KERNEL == 5.10 ]] || expect 0 port_files sf has_smi
test ! -e mlx5_0/ports/1/has_smi
expect 0000:0000:0000:0000 cat mlx5_0/sys_image_guid
expect "$(<mlx5_0/node_guid)" cat sf/sys_image_guid
expect "$(fact mlx5_0 guid)" fields_of sf sys_guid

expect 1 records_of mlx5_0
expect 4 records_of planes
expect '1 2 3 4' fields_of planes port_num
expect "$FACTORY_NAME" sm_name planes
expect 2 records_of twin
expect 1 fields_of twin port_num
exits 255 smpquery -C planes -t 100 NodeDesc "$(port_fact mlx5_0 lid)"
exits 255 smpquery -C mlx5_0 -t 100 NodeDesc "$(port_fact planes lid)"
matches 'invalid argument' smpquery -C twin NodeDesc "$(port_fact mlx5_0 lid)"

tune mlx5_0 sa=rerouting
matches 'timed out' ask_from mlx5_0 LinkRecord
eventually matches 'Base version' ask_from mlx5_0 ClassPortInfo
tune mlx5_0 sa=unsupported
eventually matches '0x000c' ask_from mlx5_0 NodeRecord

add_ipoib_child ib0 pod
eventually expect 1 cat /sys/class/net/pod/carrier
matches "pod@ib0.*" ip link show pod
matches "infiniband (..:){12}$(port_fact mlx5_0 port_guid | sed 's/0x//; s/../&:/g; s/:$//') " ip link show pod
expect "$(realpath mlx5_0/device)" realpath /sys/class/net/ib0/device
ip link delete pod
add_ipoib_child ib0 other

lids=$(port_files mlx5_0 lid sm_lid)
unplug mlx5_0
unplug planes
expect 0 cat /sys/class/net/other/carrier
expect "$lids 1" port_files mlx5_0 lid sm_lid counters/link_downed
expect '0x0 0x0 1' port_files planes lid sm_lid counters/link_downed
expect '0xffff 0x0 0' port_files uncabled lid sm_lid counters/link_downed
detach slot
test ! -e sf
test ! -e /sys/class/net/other

hgx_board adapters
expect 8 grep -c 'GB100 Nvidia' < <(saquery -C bridge2 -t 3000 NodeRecord)
expect "$(port_fact bridge0 lid)" port_fact bridge3 sm_lid
expect $'bridge0/device/vpd\nbridge1/device/vpd' grep -l SMDL=SW_MNG bridge?/device/vpd
matches 'permission denied' as_nobody cat bridge0/device/vpd
tune bridge0 hang_vpd=600
cat bridge0/device/vpd >/dev/null &
eventually grep -q '^State:.D' /proc/$!/status
tune bridge0 hang_vpd=0
wait $!
