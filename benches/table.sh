# How the benchmarks print their figures, on the host and in the guest.

# row WHAT RDMA_NDD NODEDESCD [TARGET [CONDITION]]: CONDITION is the arithmetic that says whether the target is met.
row() {
    local verdict=
    if (($# == 5)); then
        if (($5)); then verdict=met; else verdict=MISSED; fi
    fi
    printf '%-56s %9s %10s  %-26s %s\n' "$1" "$2" "$3" "${4:-}" "$verdict" | sed 's/ *$//'
}

# heading TITLE
heading() {
    echo
    row "$1" rdma-ndd nodedescd Target
}

# quotient NUMERATOR DENOMINATOR: to two decimal places.
quotient() {
    awk -v numerator="$1" -v denominator="$2" 'BEGIN { printf "%.2f", numerator / denominator }'
}

# median NUMBER...
median() {
    printf '%s\n' "$@" | sort -n | sed -n "$(($# / 2 + 1))p"
}
