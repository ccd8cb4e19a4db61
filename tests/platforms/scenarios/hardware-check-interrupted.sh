# kernels: 6.12
# timeout: 600
# However the hardware check ends, the names and the service come back.
echo 'mend = false' >/etc/nodedescd.toml
fabric A
adapter ours A traps=never
adapter theirs A "description=node07 HCA-2"

# The guest has no systemd. tests/packages tries the check under the real one.
cat >/usr/bin/systemctl <<'END'
#!/bin/bash
case $1 in
show) cat /tmp/pid ;;
stop) kill "$(</tmp/pid)"; while [[ -e /proc/$(</tmp/pid)/exe ]]; do sleep 0.2; done ;;
start) nodedescd >>/var/log/lab/nodedescd.log 2>&1 & echo $! >/tmp/pid ;;
esac
END
chmod +x /usr/bin/systemctl

all_is_back() {
    eventually 120 test ! -e /run/nodedescd-hardware-check
    eventually exits 0 nodedescd status --prometheus
    expect 1 metric daemon_running
    named ours "node07 ours"
    named theirs "node07 HCA-2"
}

# begin REPORT: in a process group of its own, as at a terminal. It returns once the SM has a test name.
begin() {
    set -m
    nodedescd-hardware-check --yes --output "$1" >"$1.out" 2>&1 &
    check=$!
    set +m
    eventually 120 matches check sm_name theirs
}

# A daemon that is not the service's cannot be stopped, so no name changes.
systemctl start
mv pid hidden-pid
eventually named ours "node07 ours"
exits 0 nodedescd-hardware-check --yes --output beside
matches 'No name was changed: a nodedescd daemon runs outside' last_output
expect 0 count theirs writes
mv hidden-pid pid

# Nor where the restart would bring other settings into force.
echo 'format = "%h new-%d"' >>/etc/nodedescd.toml
exits 0 nodedescd-hardware-check --yes --output unloaded
matches 'No name was changed: a restart' last_output
echo 'mend = false' >/etc/nodedescd.toml

begin by-ctrl-c
exits 2 nodedescd-hardware-check --yes --output second
kill -INT -- "-$check"
exits 130 wait "$check"
matches 'interrupted' cat by-ctrl-c
all_is_back

# This one is killed outright, and a device is renamed under it.
begin killed
kill -KILL -- "-$check"
rdma dev set theirs name renamed
all_is_back
matches 'have their names back' cat killed

# A card that will not take its name back is named, and the service starts all the same.
begin failing
tune theirs writes=failing
kill -HUP "$check"
exits 1 wait "$check"
matches 'PROBLEM: renamed does not have its name back, which was "node07 HCA-2"' cat failing.out
eventually expect 1 metric daemon_running
named ours "node07 ours"
