# kernels: 6.12
# timeout: 600
# The hardware check tells what each kind of card and its SA did, and leaves names, SMs and fabric as they were.
fabric_without_sm A ports=24
start_sm A
adapter good A pci=0000:00:10.0 "description=node07 HCA-1"

exits 2 as_nobody nodedescd-hardware-check
exits 2 nodedescd-hardware-check --output /no/such/directory/report
exits 0 nodedescd-hardware-check --output declined <<<n
matches 'Go ahead' last_output
matches 'No name was changed' cat declined
expect 0 count good writes
exits 2 nodedescd-hardware-check --output declined

adapter mute A traps=never
adapter refusing A writes=refused
adapter planes A link=multiplane records=per-plane
add_smi_device planes smi0
adapter sf A subfunction_of=good sfnum=88 sa=no-record
for number in 1 2 3 4; do adapter "vf$number" A physfn=good sa=no-record qp0=denied; done
adapter qib0 A
hgx_board adapters
card unplugged
card odd $'description=node07 \\x1b[2J'
attach unplugged odd
write_name good $'node07 HCA-1\n'
write_name planes "node07 planes"
CARDS=(good mute refusing planes sf vf{1..4} qib0 bridge{0..3} unplugged odd)

card_names() {
    local name
    for name in "${CARDS[@]}"; do card_name "$name"; done
}

# finding DEVICE: its lines of the summary, as one.
finding() {
    awk -v device="$1" '/^==== The host/ { exit }
        /^[^ ]/ { inside = $1 == device ":" } inside { printf "%s", $0 }' report
}

names=$(card_names) sweeps=$(settled_sweeps A)

exits 0 nodedescd-hardware-check --output report <<<y
matches 'Read it before you send it' last_output
matches "takes a name .*NodeRecords at its LID: 1 +firmware's own trap sufficed$" finding good
matches "did not suffice, and nodedescd made the SM read the name" finding mute
matches "refuses a name: Operation not supported" finding refusing
matches "NodeRecords at its LID: 4 .*trap sufficed" finding planes
matches "not tested: a write would rename its parent" finding smi0
matches "takes a name .*the port is virtual" finding sf
matches 'first 4 of 5 virtual devices' last_output
matches "accepts a write of the name that it has .*internal; NodeRecords at its LID: 1" finding bridge3
matches 'vpd: SMDL=SW_MNG$' cat report
expect 8 grep -c 'GB100 Nvidia Technologies' report
matches "not tested: .* sweep" finding qib0
matches "takes a name .*DOWN with LID" finding unplugged
matches "not tested: .*unusual characters" finding odd
matches 'ports/1/state: 1: DOWN' cat report
matches 'NodeDescription\.*sm-A mlx5_0' cat report
lacks $'\e' cat report

expect "$names" card_names
# saquery shows the newline as a blank.
expect "node07 HCA-1 " sm_name good
named mute "$FACTORY_NAME"
named planes "node07 planes"
expect 0 count qib0 writes
expect 0 count vf4 writes
expect 0 count bridge3 host_traps
expect "$sweeps" heavy_sweeps A
at_least 5000000 port_fact mute host_trap_gap
lacks 'ERR 3804' sm_log A
