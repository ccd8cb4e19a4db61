# `status --verbose` against `iblinkinfo` and `devlink`, on links that are slow for each of the reasons.
# fact_of DEVICE FILTER
fact_of() { jq -r --arg device "$1" ".cards[] | select(.device == \$device) | $2" status.json; }
# link DEVICE SWITCH_PORT_SETTINGS CARD_SETTINGS
link() {
    port=$((${port:-1} + 1))
    card "$1" "description=node07 $1"
    # shellcheck disable=SC2086 # lists of settings
    { tune "A:$port" $2; tune "$1" $3; }
    plug "$1" "A:$port"
}
declare -A LANE=([SDR]=2.5 [DDR]=5.0 [QDR]=10.0 [FDR]=14.0625 [EDR]=25.78125 [HDR]=53.125 [NDR]=106.25)

fabric_without_sm A speed=XDR 'description=sw\x1b[2J'
link best speed=NDR "speed=NDR pci=0000:00:10.0 fw_stored=16.35.4030"
link cable speed=QDR "speed=QDR cable_speed=SDR cable_width=1x pci=0000:00:11.0"
root_port gen4 0000:15:01.0 pcie_speed_max=16
link old_switch speed=DDR "speed=QDR behind=gen4 pci=0000:16:00.0 pcie_speed=16"
root_port gen5 0000:25:01.0
pcie_switch inner gen5 0000:26:00.0 0000:27:00.0 pcie_width=4
link old_card speed=HDR "speed=FDR behind=inner pci=0000:28:00.0"
link throttled "speed=HDR speed_enabled=EDR" speed=HDR
link split "speed=HDR width=2x" speed=HDR
link xdr speed=XDR speed=XDR
card unplugged "description=node07 unplugged"
start_sm A
attach best cable old_switch old_card throttled split xdr unplugged

exits 0 nodedescd status --verbose --json
last_output >status.json
on_fabric A iblinkinfo --line >links
while read -r device rate_and_limits; do
    expect "$rate_and_limits" fact_of "$device" '.links[0] | "\(.width.active) \(.speed.active) \(.width.limit) \(.speed.limit)"'
    read -r width speed width_limit speed_limit <<<"$rate_and_limits"
    # This iblinkinfo is older than XDR.
    [[ $speed != XDR ]] || continue
    grep -a "^[^=]*\"[ ]*node07 $device\"" links >line
    peer=$(fact_of "$device" '.links[0].peer | "\(.guid) +\(.lid) +\(.port)"')
    matches "$width +${LANE[$speed]} Gbps Active.* $peer\[" cat line
    if [[ $width_limit$speed_limit =~ link|configuration ]]; then
        matches "could be ${LANE[$(fact_of "$device" '.links[0].speed.possible')]} Gbps" cat line
    else
        lacks 'could be' cat line
    fi
done <<'END'
best 4x NDR none none
cable 1x SDR link link
old_switch 4x DDR none peer
old_card 4x FDR none card
throttled 4x EDR none configuration
split 2x HDR peer none
xdr 4x XDR none none
END
expect 0 fact_of unplugged '.links | length'

stored=$(devlink -j dev info pci/0000:00:10.0 | jq -r '.info[].versions.stored.fw')
expect "ConnectX-5 (MT4119),1b36:0005,MT_0000000008,16.35.2000,$stored,true" \
    fact_of best '[.model, .pci_id, .psid, .firmware, .stored_firmware, .awaits_reset] | join(",")'
expect false fact_of cable .awaits_reset
expect null fact_of split .awaits_reset
expect 'slot 0000:16:00.0 16' fact_of old_switch '.pcie | "\(.limit) \(.narrowest.device) \(.speed)"'
expect 'link 0000:26:00.0 16' fact_of old_card '.pcie | "\(.limit) \(.narrowest.device) \(.width)"'

exits 0 nodedescd status --verbose
matches '16.35.4030 is flashed, and waits for a reset' last_output
matches '1x SDR to "sw\\u\{1b\}\[2J" \(LID [0-9]+\) port 3' last_output
matches 'speed: both ends could go faster \(QDR\): suspect the cable' last_output
last_output | sed '/^DEVICE/,$d' >abnormal
matches 'PCIe x4 at 32 GT/s between 0000:26:00.0 and 0000:25:01.0 trained low' cat abnormal
expect 1 grep -c PCIe abnormal
expect '' tr -d '\n -~' < <(last_output)

# A fleet's alert needs no --verbose, and passes over the slot's limit.
expect 1 metric 'pcie_degraded{device="old_card"}'
expect 0 metric 'pcie_degraded{device="old_switch"}'
expect 2 grep -c '^nodedescd_pcie_below_best.* 1$' < <(nodedescd status --verbose --prometheus)

# Without the SA, the kernel still knows the rate.
exits 3 as_nobody nodedescd status --verbose
matches 'port 1 +1x SDR$' last_output
matches 'limit are unknown: only root' last_output
matches 'waits for a reset' last_output
