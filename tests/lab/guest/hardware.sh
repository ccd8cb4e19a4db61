# Cards, switches and cables. A PORT is CARD or CARD:NUMBER, and a SETTING is NAME=VALUE.

# Exclusive mode lets the SMs' cards hide in a namespace. Short queues let hundreds of cards fit in memory.
load_stack() {
    modprobe ib_core netns_mode=0 recv_queue_size=64 send_queue_size=64
    modprobe -a ib_umad iblab_ib
}

# The cards keep their names and links. Stop the SMs first: they hold ib_umad.
unload_stack() {
    rmmod iblab_ib ib_umad ib_core
}

# control WORD...: one command to the hardware.
control() {
    local words=("${@// /\\x20}")
    words=("${words[@]//$'\n'/\\x0a}")
    printf '%s\n' "${words[*]}" >/proc/iblab/control || fail "the hardware refused: $*"
}

# new_node card|switch NAME DEFAULT_PORTS [ports=N] [SETTING...]
new_node() {
    local kind=$1 name=$2 ports=$3
    shift 3
    [[ ${1:-} != ports=* ]] || { ports=${1#ports=}; shift; }
    control "$kind" "$name" "$ports"
    (($# == 0)) || tune "$name" "$@"
}

# card NAME [ports=N] [SETTING...]: with no cable and no driver.
card() {
    new_node card "$1" 1 "${@:2}"
}

# switch NAME [ports=N] [SETTING...]
switch() {
    new_node switch "$1" 16 "${@:2}"
}

# tune NODE[:NUMBER] SETTING...
tune() {
    control set "$@"
}

# plug PORT SWITCH[:NUMBER]: where no number is given, the first free port.
plug() {
    control plug "$1" "$2"
}

# unplug PORT
unplug() {
    control unplug "$1"
}

# attach CARD...: gives each its driver, so that its RDMA device appears.
attach() {
    local name
    for name; do control attach "$name"; done
}

# detach CARD...
detach() {
    local name
    for name; do control detach "$name"; done
}

# reset_firmware CARD: back to the factory name. The device goes and comes back, and the links bounce.
reset_firmware() {
    control reset "$1"
}

# add_smi_device CARD NAME: for a card with link=multiplane, on Linux 6.12.
add_smi_device() {
    control smi "$1" "$2"
}

# adapter NAME FABRIC [ports=N] [SETTING...]: a card of this host, Active, whose factory name the SM has read.
adapter() {
    card "$1" "${@:3}"
    plug "$1" "$2"
    wait_active "$1"
    attach "$1"
}

# other_host NAME FABRIC DESCRIPTION [SETTING...]: a card that this host has no driver for. It does not wait.
other_host() {
    card "$1" "${@:4}" "description=$3"
    plug "$1" "$2"
}

# fact NODE[:NUMBER] NAME: a line of /proc/iblab/NODE.
fact() {
    local key=$2 line lines
    [[ $1 != *:* ]] || key+=:${1#*:}
    mapfile -t lines <"/proc/iblab/${1%:*}"
    for line in "${lines[@]}"; do
        [[ $line != "$key "* ]] || { printf '%s\n' "${line#* }"; return; }
    done
    fail "$1 has no fact '$2'"
}

# port_fact PORT NAME: the same, where a bare card means its first port.
port_fact() {
    if [[ $1 == *:* ]]; then fact "$1" "$2"; else fact "$1:1" "$2"; fi
}

# count NODE[:NUMBER] COUNTER: for a node, the sum over its ports.
count() {
    fact "$@"
}

# card_name CARD: what firmware holds, with control bytes as \xNN.
card_name() {
    fact "$1" description
}

# sysfs_name DEVICE: what the kernel shows.
sysfs_name() {
    cat "/sys/class/infiniband/$1/node_desc"
}

# write_name DEVICE TEXT: as another program would.
write_name() {
    printf %s "$2" >"/sys/class/infiniband/$1/node_desc"
}

# wait_active PORT...
wait_active() {
    local port
    for port; do eventually expect Active port_fact "$port" state; done
}

# ms_from_active_to_named PORT: from the port's going Active to the SM's latest read of its name.
ms_from_active_to_named() {
    echo $((($(port_fact "$1" name_read_at) - $(port_fact "$1" active_at)) / 1000))
}

# shellcheck source=tests/lab/guest/platforms.sh
. "$LAB_GUEST/platforms.sh"
