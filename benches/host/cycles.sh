# timeout: 7200
# Whether anything leaks as devices are added, renamed and removed, ten at a time.
# shellcheck source=benches/host/library.sh
. /benches/host/library.sh

cycles=${BENCH_CYCLES:-10000}
cards=(mlx5_{0..9})

# cycle COUNT: the pauses let the daemon deal with each step, and not only with their sum.
cycle() {
    local count
    for ((count = 0; count < $1; count += ${#cards[@]})); do
        attach "${cards[@]}"
        pause 0.3
        rdma -b renames
        pause 0.1
        detach "${cards[@]}"
        pause 0.1
    done
    pause 5
}

# take_stock KEY: adds to each array below.
take_stock() {
    local open=("/proc/$DAEMON_PID"/fdinfo/*)
    memory_kb[$1]=$(total smaps_rollup Anonymous)
    tasks[$1]=$(wc -l <$CGROUP/cgroup.threads)
    descriptors[$1]=${#open[@]}
    watches[$1]=$(awk '/^inotify/ { count++ } END { print count + 0 }' "${open[@]}")
}

measure() {
    local card writes
    writes=$(count "${cards[-1]}" writes)
    launch nodedescd
    pause 1
    cycle 1
    take_stock first
    cycle $((cycles / 2))
    take_stock middle
    cycle $((cycles / 2))
    take_stock last
    # Each cycle must have had both of its names.
    for card in "${cards[@]}"; do
        at_least $((writes + cycles * 2 / ${#cards[@]})) count "$card" writes
    done
    dismiss
}

# report WHAT ARRAY
report() {
    local -n figures=$2
    local first=${figures[first]} last=${figures[last]}
    row "$1" "" "$first to $last" "no growth" "last <= first"
}

# shellcheck disable=SC2034 # read by name, in `report`
declare -A memory_kb tasks descriptors watches
for card in "${cards[@]}"; do
    card "$card"
    echo "dev set $card name renamed_$card"
done >renames
measure

heading "$cycles add, rename and remove cycles"
# The first half fills the allocator's caches. A leak goes on, by at least malloc's smallest block for each cycle.
row "Private memory at the start, half way and the end, kB" "" \
    "${memory_kb[first]}, ${memory_kb[middle]}, ${memory_kb[last]}" "no growth that goes on" \
    "(memory_kb[last] - memory_kb[middle]) * 1024 < 16 * cycles / 2"
report "Threads and workers" tasks
report Descriptors descriptors
report "Inotify watches" watches
