# timeout: 3000
# memory: 1024
# An audit beside ibnetdiscover, on a tree of switches with 32 adapters on each leaf.
# shellcheck source=benches/host/library.sh
. /benches/host/library.sh

LEAVES=${BENCH_LEAVES:-16}

# microseconds STATUS COMMAND...: the median of five runs, each of which must exit so.
microseconds() {
    local began times=()
    for _ in 1 2 3 4 5; do
        began=${EPOCHREALTIME/./}
        exits "$@" || return
        times+=($((${EPOCHREALTIME/./} - began)))
    done
    median "${times[@]}"
}

# compare WHAT MICROSECONDS [TARGET CONDITION]
compare() {
    row "$1" "$(quotient "$2" 1000)" "$(quotient "$2" "$discovery")" "${@:3}"
}

fabric_without_sm A ports=$((LEAVES + 2))
for ((leaf = 0; leaf < LEAVES; leaf++)); do
    switch "leaf$leaf" ports=33
    plug "leaf$leaf:33" A
    for number in {1..32}; do other_host "n$leaf-$number" "leaf$leaf" "n$leaf-$number mlx5_0"; done
done
card mlx5_0 "description=node07 mlx5_0"
plug mlx5_0 A
# A few bad names, so that the audit has cables to look up.
forget_name n0-{1..4}
start_sm A
attach mlx5_0
adapters=$((LEAVES * 32 + 2))
settled_sweeps A >/dev/null

discovery=$(microseconds 0 ibnetdiscover)
expect "$adapters" grep -c ^Ca < <(last_output)
table=$(microseconds 0 saquery NodeRecord)
plain=$(microseconds 1 nodedescd audit)
matches "^4 bad names among $adapters adapters" last_output
reads=$(count n0-5 name_reads)
asking=$(microseconds 1 nodedescd audit --ask-nodes)
matches "^4 bad names among $adapters adapters on 1 fabric$" last_output
expect $((reads + 5)) count n0-5 name_reads

echo
row "A fabric of $adapters adapters" ms Ratio Target
compare ibnetdiscover "$discovery"
compare "saquery's table of nodes" "$table"
compare "nodedescd audit" "$plain" "at most 0.5" "2 * plain <= discovery"
compare "nodedescd audit --ask-nodes" "$asking" "at most 1" "asking <= discovery"
