# What the host benchmarks add to the lab's words. A DAEMON is rdma-ndd or nodedescd.
# shellcheck source=benches/table.sh
. /benches/table.sh

# shellcheck disable=SC2034 # for the benchmarks
DAEMONS=(rdma-ndd nodedescd)
CGROUP=/sys/fs/cgroup/daemon

mount -t cgroup2 cgroup2 /sys/fs/cgroup
echo +memory >/sys/fs/cgroup/cgroup.subtree_control
mkfifo /run/silence
# As under systemd, a daemon has somebody to tell how it is.
socat -u UNIX-RECV:/run/notify /dev/null &
eventually test -S /run/notify

# pause SECONDS: starts no process, which would compete with the daemon for the guest's one CPU.
pause() {
    read -rt "$1" <>/run/silence || true
}

stop_udevd() {
    [[ ! -e /run/udev/control ]] || udevadm control --exit
    rm -f /run/udev/control
}

# use_udevd stock|bare: with the rules and helpers of Debian's udev and rdma-core, or with none.
use_udevd() {
    stop_udevd
    rm -f /usr/lib/udev
    [[ $1 == bare ]] || ln -s /stock-udev /usr/lib/udev
    start_udevd
}

# launch DAEMON [ARGUMENT...]: in a fresh cgroup, which its workers inherit. It sets $DAEMON_PID.
launch() {
    mkdir $CGROUP
    (
        echo 0 >$CGROUP/cgroup.procs
        echo "${EPOCHREALTIME/./}" >/run/launched-at
        NOTIFY_SOCKET=/run/notify exec "$1" --foreground "${@:2}"
    ) >>"$LAB_LOGS/$1.log" 2>&1 &
    DAEMON_PID=$!
}

dismiss() {
    daemon_runs
    kill "$DAEMON_PID"
    wait "$DAEMON_PID" || true
    eventually rmdir $CGROUP
}

# total FILE FIELD: the sum of a field of /proc/PID/FILE, over the daemon and its workers.
total() {
    local files
    mapfile -t files < <(sed "s|.*|/proc/&/$1|" $CGROUP/cgroup.procs)
    awk -v field="$2:" '$1 == field { sum += $2 } END { print sum }' "${files[@]}"
}

# forget_name CARD...: as after a power cycle.
forget_name() {
    local card
    for card; do tune "$card" "description=$FACTORY_NAME"; done
}

# are_named CARD...: firmware holds the right name for each.
are_named() {
    local card
    for card; do
        expect "node07 $card" card_name "$card" || return
    done
}

# timestamps NAME CARD...: that timestamp of each card, earliest first.
timestamps() {
    (cd /proc/iblab && awk -v name="$1" '$1 == name { print $2 }' "${@:2}") | sort -n
}
