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
        pause 0.1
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

# report WHAT FIRST LAST
report() {
    row "$1" "" "$2 to $3" "no growth" "$3 <= $2"
}

declare -A memory_kb tasks descriptors watches
for card in "${cards[@]}"; do
    card "$card"
    echo "dev set $card name renamed_$card"
done >renames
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
    at_least $((cycles * 2 / ${#cards[@]})) count "$card" writes
done
dismiss

heading "$cycles add, rename and remove cycles"
# The allocator's caches of freed blocks take thousands of cycles to fill. A leak would go on.
row "Anonymous memory, first half, kB" "" "${memory_kb[first]} to ${memory_kb[middle]}"
report "Anonymous memory, second half, kB" "${memory_kb[middle]}" "${memory_kb[last]}"
report "Threads and workers" "${tasks[first]}" "${tasks[last]}"
report Descriptors "${descriptors[first]}" "${descriptors[last]}"
report "Inotify watches" "${watches[first]}" "${watches[last]}"
