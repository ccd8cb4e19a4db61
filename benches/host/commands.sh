# timeout: 3000
# memory: 2048
# Every command on hosts of several sizes, beside saquery run once for each port.
# shellcheck source=benches/host/library.sh
. /benches/host/library.sh

read -ra sizes <<<"${BENCH_PORTS:-2 16 160}"
ETHERNET=${BENCH_ETHERNET:-600}
COMMANDS=(status 'status --verbose' 'status --prometheus' --once audit health preview)
cards=()
lids=()
columns=()
rows=()
declare -A microseconds

# record ROW MICROSECONDS: in the latest column.
record() {
    ((${#columns[@]} > 1)) || rows+=("$1")
    microseconds[$1 ${columns[-1]}]=$2
}

# time_it ROW COMMAND...: the median of three runs, each of which must succeed.
time_it() {
    local began times=()
    for _ in 1 2 3; do
        began=${EPOCHREALTIME/./}
        exits 0 "${@:2}"
        times+=($((${EPOCHREALTIME/./} - began)))
        # So that the traps of repeated writes stay clear of OpenSM's filter.
        [[ $1 != *--once* ]] || pause 6
    done
    record "$1" "$(median "${times[@]}")"
}

# All through one card, since saquery cannot open every port of so many.
saquery_each() {
    local lid
    for lid in "${lids[@]}"; do
        saquery -C mlx5_0 -P 1 NodeRecord "$lid" || return
    done
}

# From the change to the SM's last read of a name.
time_new_hostname() {
    local began=${EPOCHREALTIME/./} name=node${#columns[@]}
    hostname "$name"
    pause 5
    eventually exits 0 nodedescd status
    expect "$name ${cards[-1]}" sm_name "${cards[-1]}"
    record "A new hostname at the SM" $(($(timestamps name_read_at:1 "${cards[@]}" | tail -n 1) - began))
}

# measure COLUMN
measure() {
    local command
    columns+=("$1")
    launch nodedescd
    pause 10
    eventually exits 0 nodedescd status --prometheus
    time_it "saquery for each port" saquery_each
    for command in "${COMMANDS[@]}"; do
        # shellcheck disable=SC2086 # a command and its options
        time_it "$command" nodedescd $command
    done
    time_new_hostname
    dismiss
    time_it "--once, with no daemon" nodedescd --once
}

grow_to() {
    local card new=()
    while ((${#cards[@]} < $1)); do
        card=mlx5_${#cards[@]}
        cards+=("$card")
        new+=("$card")
        card "$card"
        plug "$card" A
    done
    # OpenSM ignores the switch's traps after the first ten.
    kill -HUP "$(sm_pid A)"
    wait_active "${new[@]}"
    attach "${new[@]}"
    for card in "${new[@]}"; do lids+=("$(port_fact "$card" lid)"); done
}

fabric_without_sm A ports=254
start_sm A
grow_to "${sizes[0]}"
measure "${sizes[0]} ports"

mapfile -t ethernet < <(seq "$ETHERNET" | sed 's/^/roce/')
for card in "${ethernet[@]}"; do card "$card" link=ethernet; done
attach "${ethernet[@]}"
measure "+$ETHERNET Ethernet"
detach "${ethernet[@]}"

for size in "${sizes[@]:1}"; do
    grow_to "$size"
    measure "$size ports"
done

printf '\n%-28s' "Milliseconds"
printf '%15s' "${columns[@]}"
for row in "${rows[@]}"; do
    printf '\n%-28s' "$row"
    for column in "${columns[@]}"; do printf '%15s' "$(quotient "${microseconds[$row $column]}" 1000)"; done
done
echo
