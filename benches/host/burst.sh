# timeout: 900
# memory: 2048
# Many devices at once: the driver loads under a running daemon, or the daemon starts after the driver.
# shellcheck source=benches/host/library.sh
. /benches/host/library.sh

read -r few many <<<"${BENCH_DEVICES:-64 640}"
# shellcheck disable=SC2034 # read by name, in `compare`
declare -A stock_us bare_us start_us cpu_us peak_kb resident_kb
cards=()

grow_to() {
    while ((${#cards[@]} < $1)); do
        cards+=("mlx5_${#cards[@]}")
        card "${cards[-1]}"
        attach "${cards[-1]}"
    done
}

# last_named_at: it looks seldom, and at one card first, since looking takes the CPU from the daemon.
last_named_at() {
    until are_named "${cards[-1]}" 2>/dev/null; do pause 0.5; done
    eventually expect ${#cards[@]} count_named || return
    timestamps written_at "${cards[@]}" | tail -n 1
}

count_named() {
    cat "${cards[@]/#//proc/iblab/}" | grep -c "^description node07 "
}

# load_driver DAEMON UDEVD: leaves the daemon running, and sets $elapsed.
load_driver() {
    local named_at
    rmmod iblab_ib
    forget_name "${cards[@]}"
    use_udevd "$2"
    launch "$1"
    pause 1
    modprobe iblab_ib
    named_at=$(last_named_at)
    elapsed=$((named_at - $(timestamps attached_at "${cards[@]}" | sed -n 1p)))
    # Its backlog would only slow the benchmark.
    stop_udevd
}

# measure DAEMON KEY
# shellcheck disable=SC2034
measure() {
    local card named_at
    load_driver "$1" bare
    bare_us[$2]=$elapsed
    dismiss

    load_driver "$1" stock
    stock_us[$2]=$elapsed
    pause 2
    cpu_us[$2]=$(awk '$1 == "usage_usec" { print $2 }' $CGROUP/cpu.stat)
    peak_kb[$2]=$(($(<$CGROUP/memory.peak) / 1024))
    resident_kb[$2]=$(awk '$1 == "VmRSS:" { print $2 }' "/proc/$DAEMON_PID/status")
    dismiss

    for card in "${cards[@]}"; do
        printf %s "$FACTORY_NAME" >"/sys/class/infiniband/$card/node_desc"
    done
    launch "$1"
    named_at=$(last_named_at)
    start_us[$2]=$((named_at - $(</run/launched-at)))
    dismiss
}

# compare TITLE ARRAY DIVISOR [PERCENT PERCENT]: a row for each size, with its target as a share of rdma-ndd's figure.
compare() {
    local -n figures=$2
    local count theirs ours target percents=("${@:4}")
    heading "$1"
    for count in "$few" "$many"; do
        theirs=${figures[rdma-ndd $count]} ours=${figures[nodedescd $count]}
        target=("ratio $(quotient "$ours" "$theirs")")
        if ((${#percents[@]})); then
            target=("${target[0]}, at most $(quotient "${percents[0]}" 100)" "ours * 100 <= theirs * ${percents[0]}")
            percents=("${percents[@]:1}")
        fi
        row "$count devices" $((theirs / $3)) $((ours / $3)) "${target[@]}"
    done
}

for count in "$few" "$many"; do
    grow_to "$count"
    for daemon in "${DAEMONS[@]}"; do
        measure "$daemon" "$daemon $count"
    done
done
compare "Driver load to all named, stock udevd, ms" stock_us 1000 50 15
compare "Driver load to all named, bare udevd, ms" bare_us 1000
compare "Daemon start to all named, ms" start_us 1000
compare "CPU time of a load and the next 2 s, with workers, ms" cpu_us 1000
compare "Peak memory of the cgroup, with workers, kB" peak_kb 1
compare "Resident memory after the load, kB" resident_kb 1
