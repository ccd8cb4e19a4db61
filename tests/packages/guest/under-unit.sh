# Runs one of the lab's scenarios, with systemd starting and stopping the daemon: under-unit.sh SCENARIO

# shellcheck source=tests/lab/guest/library.sh
. /lab/guest/library.sh
# shellcheck source=tests/packages/guest/helpers.sh
. /lab/helpers.sh
set -a
# shellcheck source=/dev/null # written by tests/packages/run
. /lab/environment
set +a

# unit_word TEXT: as one word of a unit file.
unit_word() {
    local text=${1//\\/\\\\}
    text=${text//\"/\\\"}
    text=${text//$'\n'/\\n}
    printf '"%s" ' "${text//%/%%}"
}

start_daemon() {
    local argument arguments=
    for argument; do arguments+=$(unit_word "$argument"); done
    # A scenario that kills the daemon starts the next one itself.
    drop_in scenario ExecStart= "ExecStart=/usr/sbin/nodedescd --systemd $arguments" Restart=no \
        "StandardError=append:$LAB_LOGS/nodedescd.log" \
        "Environment=$(unit_word "RDMA_NDD_ND_FORMAT=${RDMA_NDD_ND_FORMAT:-}")"
    systemctl reset-failed "$UNIT" 2>/dev/null || true
    systemctl start "$UNIT"
    DAEMON_PID=$(unit_property MainPID)
    matches 'Seccomp:.2' cat "/proc/$DAEMON_PID/status"
}

stop_daemon() {
    daemon_runs
    systemctl stop "$UNIT"
    expect success unit_property Result
}

begin_scenario
trap '((BASH_SUBSHELL)) || echo "FAILED at ${BASH_SOURCE[0]}:$LINENO"' ERR
cd "$(mktemp -d)" || exit
# shellcheck source=/dev/null
. "$1"
