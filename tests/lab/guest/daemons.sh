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

# field_of DEVICE[:NUMBER] FIELD: from the JSON of `status` on standard input. A bare device means its first row.
field_of() {
    local port=null
    [[ $1 != *:* ]] || port=${1#*:}
    jq -r --arg device "${1%:*}" --argjson port "$port" --arg field "$2" \
        'first(.ports[] | select(.device == $device and ($port == null or .port == $port))) | .[$field]'
}

# status_of DEVICE[:NUMBER] FIELD: from `nodedescd status --json`.
status_of() {
    status_json | field_of "$@"
}

# reported DEVICE[:NUMBER] FIELD: the same, from the JSON that the last `exits` caught.
reported() {
    last_output | field_of "$@"
}

scrape() {
    nodedescd status --prometheus 2>>"$LAB_LOGS/status.log" || true
}

# metric SERIES: its value in a scrape, as in `metric writes_total`.
metric() {
    scrape | sed -n "s/^nodedescd_$1 //p"
}

# scraped_verdict DEVICE: one line for each of its ports. Beside a daemon, these are the daemon's own.
scraped_verdict() {
    scrape | sed -n "s/^nodedescd_port_verdict{device=\"$1\",.*verdict=\"\(.*\)\"} 1$/\1/p"
}

# age_host SECONDS: each nodedescd that root starts from now on finds that the host has been up that much longer.
age_host() {
    mkdir -p "$LAB_STATE/aged"
    printf '#!/bin/sh\nexec /usr/bin/unshare --time --monotonic %d --boottime %d /usr/bin/nodedescd "$@"\n' "$1" "$1" \
        >"$LAB_STATE/aged/nodedescd"
    chmod +x "$LAB_STATE/aged/nodedescd"
    PATH=$LAB_STATE/aged:$PATH
}

# while_daemon_is_stopped COMMAND...: so that it sees only the outcome.
while_daemon_is_stopped() {
    kill -STOP "$DAEMON_PID"
    "$@"
    kill -CONT "$DAEMON_PID"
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
