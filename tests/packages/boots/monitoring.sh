# The recipes of docs/monitoring.md and the timer of docs/audit.md,
# under real Slurm and node_exporter, and a stand-in for NHC.
# image: stock
# packages: munge prometheus-node-exporter slurm-client slurmctld slurmd
# arguments: hostname=node07 systemd.mask=slurmd.service systemd.mask=slurmctld.service

# shellcheck source=tests/packages/guest/recipes.sh
. /lab/recipes.sh
PAGE=/lab/source/docs/monitoring.md

booted() {
    NHC_LINE=$(recipe "$PAGE" NHC)
    # Rebuilding it takes minutes under emulation.
    rm /boot/initrd.img-*
    dpkg --install /lab/packages/first.deb
    modprobe ib_umad
    fabric A
    adapter mlx5_0 A traps=never lose_traps=1000 ipoib=yes
    start_slurm
    timer_feeds_node_exporter
    unit_is_confined_and_cuts_no_file
    audit_timer_feeds_node_exporter
    stale_sm_and_bad_settings_drain_nothing
    nameless_card_drains_and_its_name_resumes
    others_drains_stay
    nhc_passes_a_node_without_the_program
    script_that_cannot_reach_slurm_says_so
}

scrape() {
    local socket
    exec {socket}<>/dev/tcp/127.0.0.1/9100
    printf 'GET /metrics?collect[]=textfile&collect[]=infiniband&collect[]=netclass HTTP/1.0\r\n\r\n' >&"$socket"
    grep -E '^(nodedescd|node_textfile|node_infiniband_info|node_network_(up|protocol_type))' <&"$socket"
}

timer_feeds_node_exporter() {
    expect disabled systemctl is-enabled nodedescd-metrics.timer
    eventually matches '^node_textfile_scrape_error 0' scrape
    lacks '^nodedescd' scrape
    eventually matches 'verdict="stale"' nodedescd status --prometheus
    follow_recipe "$PAGE" Metrics
    eventually matches '^nodedescd_port_verdict\{.*verdict="stale"\} 1' scrape
    exits 0 scrape
    matches '^node_textfile_scrape_error 0' last_output
    # The alerts rely on these of node_exporter's own.
    matches '^node_textfile_mtime_seconds\{file="(.*/)?nodedescd.prom"\}' last_output
    matches '^node_infiniband_info\{' last_output
    matches '^node_network_protocol_type\{device="ib[^"]*"\} 32' last_output
    matches '^node_network_up\{device="ib' last_output
    expect success systemctl show --value --property Result nodedescd-metrics.service
}

# exposure UNIT: in tenths.
exposure() {
    systemd-analyze security "$1" | sed -nE 's/.*Overall exposure.*: ([0-9]+)\.([0-9]).*/\1\2/p'
}

# The site's own directory is in a home directory, is not root's, and has room for the last file alone.
unit_is_confined_and_cuts_no_file() {
    local directory=/home/exporter/textfiles drop_in=/etc/systemd/system/nodedescd-metrics.service.d last
    at_most "$(exposure "$UNIT")" exposure nodedescd-metrics.service
    systemctl stop nodedescd-metrics.{timer,service}
    mkdir -p "$directory" "$drop_in"
    mount -t tmpfs -o size=64k,uid=nobody,mode=755 none "$directory"
    printf '%s\n' '[Service]' "Environment=TEXTFILE_DIRECTORY=$directory" >"$drop_in/directory.conf"
    systemctl daemon-reload
    systemctl start nodedescd-metrics.service
    last=$(as_nobody cat "$directory/nodedescd.prom")
    matches '^nodedescd_port_verdict' echo "$last"
    exits 1 cp /dev/zero "$directory/filler"
    exits 1 systemctl start nodedescd-metrics.service
    expect "$last" cat "$directory/nodedescd.prom"
    expect $'filler\nnodedescd.prom' ls -A "$directory"
    rm -r "$drop_in"
    systemctl daemon-reload
}

# The recipe of docs/audit.md, with a host that is on no fabric.
audit_timer_feeds_node_exporter() {
    local file=/var/lib/prometheus/node-exporter/nodedescd-audit.prom last
    expect disabled systemctl is-enabled nodedescd-audit.timer
    at_most "$(exposure "$UNIT")" exposure nodedescd-audit.service
    echo 'node[07-08]' >/etc/nodedescd-hosts
    follow_recipe /lab/source/docs/audit.md "Run it on a timer"
    # The timer's own first run may be two minutes away.
    systemctl stop nodedescd-audit.timer
    systemctl start nodedescd-audit.service
    exits 0 scrape
    matches '^nodedescd_audit_missing_hosts 1' last_output
    matches '^node_textfile_mtime_seconds\{file="(.*/)?nodedescd-audit.prom"\}' last_output
    matches '^node_textfile_scrape_error 0' last_output
    last=$(<"$file")
    rm /etc/nodedescd-hosts
    exits 1 systemctl start nodedescd-audit.service
    expect "$last" cat "$file"
    systemctl reset-failed nodedescd-audit.service
}

# Slurm is where no PATH leads. Its nodedescd has a grace of a second, and counts the checks.
start_slurm() {
    mkdir -p /srv/slurm/{bin,sbin} /var/spool/slurm{d,ctld}
    mv /usr/bin/{sinfo,scontrol} /srv/slurm/bin
    cp -L /usr/sbin/slurmd /srv/slurm/sbin
    PATH=/srv/slurm/bin:/srv/slurm/sbin:$PATH
    recipe "$PAGE" Slurm >/etc/slurm/nodedescd-health
    # shellcheck disable=SC2016 # for that script
    printf '%s\n' '#!/bin/sh' 'read grace </run/grace' '[ "$1" != health ] || set -- "$@" --grace "$grace"' \
        'echo >>/run/health-checks' 'exec /usr/sbin/nodedescd "$@"' >/usr/local/sbin/nodedescd
    chmod +x /etc/slurm/nodedescd-health /usr/local/sbin/nodedescd
    echo 1 >/run/grace
    touch /run/health-checks
    echo '127.0.0.1 localhost node07' >/etc/hosts
    printf '%s\n' ClusterName=lab 'SlurmctldHost=node07(127.0.0.1)' StateSaveLocation=/var/spool/slurmctld \
        ProctrackType=proctrack/linuxproc CommunicationParameters=NoInAddrAny MessageTimeout=60 \
        HealthCheckProgram=/etc/slurm/nodedescd-health HealthCheckInterval=3 \
        'NodeName=gpu07 NodeHostname=node07 NodeAddr=127.0.0.1' \
        'PartitionName=all Nodes=ALL' 'PartitionName=hidden Nodes=ALL Hidden=YES' >/etc/slurm/slurm.conf
    # getaddrinfo gives no IPv4 address on a host that has only the loopback's.
    ip address add 192.0.2.7/32 dev lo
    slurmctld -D >"$LAB_LOGS/slurmctld.log" 2>&1 &
    eventually 120 matches ' is UP' scontrol ping
    slurmd -D >"$LAB_LOGS/slurmd.log" 2>&1 &
    eventually 120 expect 'idle none' node_state
}

node_state() {
    sinfo --noheader --partition all --format '%T %E'
}

# after_a_check ASSERTION...: it holds once a whole check has begun and ended.
after_a_check() {
    eventually 120 at_least $(($(wc -l </run/health-checks) + 2)) grep -c '' /run/health-checks
    "$@"
}

# As NHC runs a line of nhc.conf: with its own PATH, no globs, and a function that fails the check with a reason.
nhc() (
    # shellcheck disable=SC2317 # the line calls it
    die() { echo "${*:2}"; exit "$1"; }
    # shellcheck disable=SC2123 # it stands for /usr/sbin
    PATH=/srv/sbin
    set +eE -f
    trap - ERR
    # shellcheck disable=SC2162 # NHC drops backslashes too
    read line <<<"$NHC_LINE"
    eval "${line#*||}"
)

# name_card TEXT
name_card() {
    write_name "$(ls /sys/class/infiniband)" "$1"
}

stale_sm_and_bad_settings_drain_nothing() {
    after_a_check expect 'idle none' node_state
    expect "$FACTORY_NAME" sm_name mlx5_0
    echo 'format = "%q"' >/etc/nodedescd.toml
    exits 1 systemctl restart "$UNIT"
    systemctl start nodedescd-metrics.service
    exits 0 scrape
    matches '^nodedescd_settings_refused 1' last_output
    matches '^nodedescd_daemon_running 0' last_output
    matches '^node_textfile_scrape_error 0' last_output
    after_a_check expect 'idle none' node_state
    exits 0 nhc
}

nameless_card_drains_and_its_name_resumes() {
    local reason='nodedescd: wrong name on [a-z0-9_]+ for [0-9]+ (s|min); settings refused; daemon not running$'
    name_card 'localhost HCA-1'
    eventually 120 matches "^drained $reason" node_state
    # As after `make install`, only /usr/local/sbin has the program.
    exits 1 nhc
    matches "^$reason" last_output

    # As after a reboot, the fault is young again.
    echo 900 >/run/grace
    after_a_check matches '^drained nodedescd: ' node_state
    echo 1 >/run/grace

    # The daemon is still dead, which is not what drained the node.
    name_card 'node07 HCA-1'
    eventually 120 expect 'idle none' node_state
    exits 0 nhc
}

others_drains_stay() {
    scontrol update NodeName=gpu07 State=DRAIN Reason='bad DIMM'
    after_a_check expect 'drained bad DIMM' node_state
    name_card 'localhost HCA-1'
    after_a_check expect 'drained bad DIMM' node_state
}

nhc_passes_a_node_without_the_program() {
    mkdir /srv/sbin
    mv /usr/local/sbin/nodedescd /srv/sbin
    exits 1 nhc
    rm /srv/sbin/nodedescd
    exits 0 nhc
}

# Called by another program than slurmd, it cannot tell where Slurm is.
script_that_cannot_reach_slurm_says_so() {
    exits 1 env -i /etc/slurm/nodedescd-health
    eventually matches 'sinfo did not list' journalctl --identifier nodedescd-health
}
