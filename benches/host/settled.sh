# timeout: 3600
# What a daemon costs once eight Active cards have their names.
# shellcheck source=benches/host/library.sh
. /benches/host/library.sh

MINUTES=5
TRACING=/sys/kernel/tracing
cards=(mlx5_{0..7})
declare -A switches mads resident_kb private_kb

mads_sent() {
    awk '$1 == "mads" { sum += $2 } END { print sum }' "${cards[@]/#//proc/iblab/}"
}

# measure KEY DAEMON [ARGUMENT...]
measure() {
    local card before
    detach "${cards[@]}"
    forget_name "${cards[@]}"
    attach "${cards[@]}"
    launch "${@:2}"
    pause 120
    are_named "${cards[@]}"
    for card in "${cards[@]}"; do
        expect "node07 $card" sm_name "$card"
    done

    before=$(mads_sent)
    : >$TRACING/trace
    pause $((MINUTES * 60))
    switches[$1]=$(grep -c sched_switch: $TRACING/trace) || true
    mads[$1]=$(($(mads_sent) - before))
    resident_kb[$1]=$(total status VmRSS)
    private_kb[$1]=$(total smaps_rollup Anonymous)

    # The count can be trusted only if it sees this daemon.
    dismiss
    at_least $((switches[$1] + 1)) grep -c sched_switch: $TRACING/trace
}

each_minute() {
    quotient "$1" $MINUTES
}

use_udevd stock
fabric A
for card in "${cards[@]}"; do
    adapter "$card" A
done
# A tracepoint counts the workers too, which are gone before /proc could be asked.
mount -t tracefs tracefs $TRACING
echo 'prev_comm ~ "nodedesc*" || prev_comm == "rdma-ndd"' >$TRACING/events/sched/sched_switch/filter
echo 1 >$TRACING/events/sched/sched_switch/enable
printf 'poll_seconds = 0\nverify_seconds = 0\n' >no-timers.toml

measure theirs rdma-ndd
measure ours nodedescd
measure no_timers nodedescd --config no-timers.toml

heading "Eight Active cards, settled"
row "Private memory, kB" "${private_kb[theirs]}" "${private_kb[ours]}" "at most 1000" "private_kb[ours] <= 1000"
row "Resident memory, with shared and clean pages, kB" "${resident_kb[theirs]}" "${resident_kb[ours]}"
row "Context switches a minute" "$(each_minute "${switches[theirs]}")" "$(each_minute "${switches[ours]}")" \
    "at most 30" "switches[ours] <= 30 * MINUTES"
row "Context switches a minute, with the slow timers off" "" "$(each_minute "${switches[no_timers]}")" 0 "switches[no_timers] == 0"
row "MADs a minute" "$(each_minute "${mads[theirs]}")" "$(each_minute "${mads[ours]}")" 0 "mads[ours] == 0"
