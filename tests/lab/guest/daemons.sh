# nodedescd, and the stock rdma-ndd to compare it with.

# start_daemon [ARGUMENT...]: in the background, with its process id in $DAEMON_PID.
start_daemon() {
    nodedescd "$@" >>"$LAB_LOGS/nodedescd.log" 2>&1 &
    DAEMON_PID=$!
}

daemon_runs() {
    kill -0 "$DAEMON_PID" 2>/dev/null || fail "the daemon has exited"
}

daemon_is_gone() {
    if daemon_runs 2>/dev/null; then fail "the daemon still runs"; fi
}

# stop_daemon: fails unless SIGTERM ends it with status 0.
stop_daemon() {
    kill -TERM "$DAEMON_PID"
    eventually 20 daemon_is_gone
    wait "$DAEMON_PID" || fail "the daemon exited $?"
}

daemon_log() {
    cat "$LAB_LOGS/nodedescd.log"
}

# A scenario's output is a terminal, on which `status` would show its progress.
status_json() {
    nodedescd status --json 2>>"$LAB_LOGS/status.log" || true
}

# status_of DEVICE[:NUMBER] FIELD: from `nodedescd status --json`.
status_of() {
    local port=1
    [[ $1 != *:* ]] || port=${1#*:}
    status_json | jq -r --arg device "${1%:*}" --argjson port "$port" --arg field "$2" \
        '.ports[] | select(.device == $device and .port == $port) | .[$field]'
}

# as_nobody COMMAND...
as_nobody() {
    setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}

start_udevd() {
    [[ -e /run/udev/control ]] || systemd-udevd --daemon --resolve-names=never 2>>"$LAB_LOGS/udevd.log"
}

# start_rdma_ndd [ARGUMENT...]: with udevd, without which it hears of no new device. It sets $DAEMON_PID too.
start_rdma_ndd() {
    start_udevd
    rdma-ndd --foreground "$@" >>"$LAB_LOGS/rdma-ndd.log" 2>&1 &
    DAEMON_PID=$!
}
