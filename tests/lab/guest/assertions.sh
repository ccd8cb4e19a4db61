# An assertion says why it does not hold, and returns 1. Any of them can follow `eventually` or `throughout`.

fail() {
    echo "$*" >&2
    return 1
}

# expect TEXT COMMAND...: the command prints exactly this.
# Here and below, the exit status matters only where a command that crashed would otherwise pass.
expect() {
    local wanted=$1 got
    shift
    got=$("$@") || [[ -n $wanted ]] || fail "'$*' failed" || return
    [[ $got == "$wanted" ]] || fail "'$*' gave '$got', not '$wanted'"
}

# matches REGEX COMMAND...: what the command prints, errors included, has a match, in any case of letters.
matches() {
    local pattern=$1 got
    shift
    got=$("$@" 2>&1) || true
    grep -Eqi -- "$pattern" <<<"$got" || fail "'$*' gave no match for '$pattern' in: $got"
}

# lacks REGEX COMMAND...: it succeeds, with no match. For one that should fail, use `exits` and then `last_output`.
lacks() {
    local pattern=$1 got searched=0
    shift
    got=$("$@" 2>&1) || fail "'$*' exited $?, after: $got" || return
    grep -Eqi -- "$pattern" <<<"$got" || searched=$?
    case $searched in
    0) fail "'$*' gave a match for '$pattern' in: $got" ;;
    1) ;;
    *) fail "cannot search for '$pattern'" ;;
    esac
}

# at_least NUMBER COMMAND...
at_least() {
    local bound=$1 got
    shift
    got=$("$@") || true
    [[ $got =~ ^-?[0-9]+$ && $got -ge $bound ]] || fail "'$*' gave '$got', not at least $bound"
}

# at_most NUMBER COMMAND...
at_most() {
    local bound=$1 got
    shift
    got=$("$@") || true
    [[ $got =~ ^-?[0-9]+$ && $got -le $bound ]] || fail "'$*' gave '$got', not at most $bound"
}

# exits STATUS COMMAND...: afterwards, `last_output` prints what the command did, errors included.
exits() {
    local wanted=$1 got=0
    shift
    "$@" >"$LAB_STATE/last-output" 2>&1 || got=$?
    ((got == wanted)) || fail "'$*' exited $got, not $wanted, after: $(last_output)"
}

last_output() {
    cat "$LAB_STATE/last-output"
}

# eventually [SECONDS] ASSERTION...: it comes to hold, within a minute unless told otherwise.
eventually() {
    local limit=60 pause=0.1 deadline objection=$LAB_STATE/objection.$BASHPID
    [[ $1 != [0-9]* ]] || { limit=$1; shift; }
    deadline=$((SECONDS + limit))
    until "$@" 2>"$objection"; do
        ((SECONDS <= deadline)) || fail "after $limit s of '$*': $(<"$objection")" || return
        sleep "$pause"
        # Asking costs an emulated guest real work, so a long wait asks less often.
        ((SECONDS < deadline - limit + 3)) || pause=0.7
    done
}

# throughout SECONDS ASSERTION...: it holds now, and each second for that long.
throughout() {
    local deadline=$((SECONDS + $1))
    shift
    while "$@"; do
        ((SECONDS <= deadline)) || return 0
        sleep 1
    done
    return 1
}
