# timeout: 900
# From the driver's taking a card to the firmware's storing its name, by the kernel's timestamps.
# shellcheck source=benches/host/library.sh
. /benches/host/library.sh

# load_once: sets $delay, in microseconds.
load_once() {
    forget_name mlx5_0
    attach mlx5_0
    pause 0.6
    eventually are_named mlx5_0
    delay=$(($(fact mlx5_0 written_at) - $(fact mlx5_0 attached_at)))
    detach mlx5_0
    pause 0.6
}

# sample DAEMON: adds to its delays.
sample() {
    launch "$1"
    pause 1
    # The first time, the emulator translates the code.
    load_once
    for _ in {1..7}; do
        load_once
        delays[$1]+=" $delay"
    done
    dismiss
}

card mlx5_0
heading "Driver load to name written"
for udevd in stock bare; do
    use_udevd $udevd
    declare -A delays=()
    for _ in $(seq "${BENCH_ROUNDS:-5}"); do
        for daemon in "${DAEMONS[@]}"; do
            sample "$daemon"
        done
    done
    # shellcheck disable=SC2086 # lists of numbers
    theirs=$(median ${delays[rdma-ndd]}) ours=$(median ${delays[nodedescd]})
    target=("ratio $(quotient "$ours" "$theirs")")
    [[ $udevd == bare ]] || target=("${target[0]}, at most 0.25" "ours * 4 <= theirs")
    row "Median, $udevd udevd, ms" "$(quotient "$theirs" 1000)" "$(quotient "$ours" 1000)" "${target[@]}"
done
