# Real OpenSM, and what it holds. An SM goes by the name of its fabric, or else by that of the card that it runs on.

in_sm_namespace() {
    ip netns exec sm "$@"
}

# fabric NAME [OPENSM_ARGUMENT...]: a switch of that name, and a running SM.
fabric() {
    fabric_without_sm "$1"
    start_sm "$@"
}

# fabric_without_sm NAME [ports=N] [SETTING...]: the switch, and the card sm_NAME for the SM and for `saquery`.
fabric_without_sm() {
    switch "$@"
    sm_card "sm_$1" "$1"
}

# sm_card NAME FABRIC: a card for an SM, in a network namespace where no daemon sees it.
sm_card() {
    [[ -e /run/netns/sm ]] || ip netns add sm
    card "$1" "description=${1//_/-} mlx5_0"
    plug "$1" "$2"
    in_sm_namespace sh -c "echo attach $1 >/proc/iblab/control"
}

card_of_sm() {
    if [[ -e /proc/iblab/sm_$1 ]]; then echo "sm_$1"; else echo "$1"; fi
}

# start_sm SM [OPENSM_ARGUMENT...]: returns once it is master of a subnet that is up, or standby.
start_sm() {
    local directory=$LAB_STATE/opensm-$1 log=$LAB_LOGS/opensm-$1.log card namespace=()
    card=$(card_of_sm "$1")
    shift
    [[ -e /sys/class/infiniband/$card ]] || namespace=(ip netns exec sm)
    mkdir -p "$directory"
    [[ ! -e $log ]] || mv "$log" "${log%.log}-earlier.log"
    OSM_CACHE_DIR=$directory OSM_TMP_DIR=$directory "${namespace[@]}" opensm -F "$LAB_GUEST/opensm.conf" \
        -g "$(port_fact "$card" port_guid)" -f "$log" -d2 "$@" >"$directory/output" 2>&1 &
    echo $! >"$directory/pid"
    disown
    eventually grep -Eqs 'SUBNET UP|Entering STANDBY' "$log" || fail "$(<"$directory/output")"
}

# reserve_lid PORT SM LID: before that SM starts.
reserve_lid() {
    mkdir -p "$LAB_STATE/opensm-$2"
    printf '%s 0x%04x 0x%04x\n\n' "$(port_fact "$1" port_guid)" "$3" "$3" >>"$LAB_STATE/opensm-$2/guid2lid"
}

sm_pid() {
    cat "$LAB_STATE/opensm-$1/pid"
}

sm_log() {
    cat "$LAB_LOGS/opensm-$1.log"
}

# kill_sm SM: as if its host had lost power, except that its link stays up.
kill_sm() {
    local pid
    pid=$(sm_pid "$1")
    kill -KILL "$pid"
    eventually test ! -e "/proc/$pid"
}

pause_sm() {
    kill -STOP "$(sm_pid "$1")"
}

resume_sm() {
    kill -CONT "$(sm_pid "$1")"
}

# plug_and_stall_sm PORT FABRIC: the SM reads the name, then freezes with the port in Init until `resume_sm`.
plug_and_stall_sm() {
    local pid
    pid=$(sm_pid "$2")
    tune "$1" "stop_on_name_read=$pid"
    plug "$1" "$2"
    eventually grep -q '^State:.T' "/proc/$pid/status"
}

# on_fabric FABRIC TOOL [ARGUMENT...]: runs saquery, iblinkinfo or the like from the fabric's SM card.
on_fabric() {
    in_sm_namespace "$2" -C "sm_$1" -P 1 "${@:3}"
}

# sm_name PORT [FABRIC]: the name that `saquery` gives for the port. The fabric defaults to the switch it hangs on.
sm_name() {
    on_fabric "${2:-$(port_fact "$1" peer)}" saquery -t 3000 NodeRecord "$(port_fact "$1" lid)" |
        sed -n 's/^\t*NodeDescription\.\{9\}//p' | uniq
}

# named CARD TEXT: firmware and the SM both hold that text.
named() {
    expect "$2" card_name "$1" && expect "$2" sm_name "$1"
}

# heavy_sweeps FABRIC: OpenSM reads a switch's NodeInfo once in each.
heavy_sweeps() {
    count "$1" node_info_reads
}

# settled_sweeps FABRIC: the same, once the number has stood still for two seconds.
settled_sweeps() {
    local before
    until [[ ${before:-} == "$(heavy_sweeps "$1")" ]]; do
        before=$(heavy_sweeps "$1")
        sleep 2
    done
    echo "$before"
}
