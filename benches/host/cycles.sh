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
        # Until they have been identified, and so are watched.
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

# measure KEY
measure() {
    local card writes
    writes=$(count "${cards[-1]}" writes)
    launch nodedescd
    pause 1
    cycle 1
    take_stock "$1 first"
    cycle $((cycles / 2))
    take_stock "$1 middle"
    cycle $((cycles / 2))
    take_stock "$1 last"
    # Each cycle must have had both of its names.
    for card in "${cards[@]}"; do
        at_least $((writes + cycles * 2 / ${#cards[@]})) count "$card" writes
    done
    dismiss
}

# report WHAT ARRAY KEY
report() {
    local -n figures=$2
    local first=${figures[$3 first]} last=${figures[$3 last]}
    row "$1" "" "$first to $last" "no growth" "last <= first"
}

# shellcheck disable=SC2034 # read by name, in `report`
declare -A memory_kb tasks descriptors watches
for card in "${cards[@]}"; do
    card "$card"
    echo "dev set $card name renamed_$card"
done >renames
measure cached
# glibc keeps up to seven freed blocks of each size, and takes thousands of cycles to meet every size.
GLIBC_TUNABLES=glibc.malloc.tcache_count=0 measure uncached

heading "$cycles add, rename and remove cycles"
row "Anonymous memory at the start, half way and the end, kB" "" \
    "${memory_kb[cached first]}, ${memory_kb[cached middle]}, ${memory_kb[cached last]}"
report "The same without glibc's cache of freed blocks" memory_kb uncached
report "Threads and workers" tasks cached
report Descriptors descriptors cached
report "Inotify watches" watches cached
