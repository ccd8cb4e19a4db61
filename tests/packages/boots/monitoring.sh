# The recipes of docs/monitoring.md, under real Slurm and node_exporter.
# image: stock
# packages: munge prometheus-node-exporter slurm-client slurmctld slurmd
# arguments: hostname=node07 systemd.mask=slurmd.service systemd.mask=slurmctld.service

# shellcheck source=tests/packages/guest/recipes.sh
. /lab/recipes.sh
PAGE=/lab/source/docs/monitoring.md

booted() {
    # Rebuilding it takes minutes under emulation.
    rm /boot/initrd.img-*
    dpkg --install /lab/packages/first.deb
    modprobe ib_umad
    fabric A
    adapter mlx5_0 A traps=never lose_traps=1000
    start_slurm
    timer_feeds_node_exporter
    stale_sm_drains_nothing
    own_fault_drains_and_its_end_resumes
    others_drains_stay
}

scrape() {
    local socket
    exec {socket}<>/dev/tcp/127.0.0.1/9100
    printf 'GET /metrics?collect[]=textfile&collect[]=infiniband HTTP/1.0\r\n\r\n' >&"$socket"
    grep -E '^(nodedescd|node_textfile|node_infiniband_info)' <&"$socket"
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
    # The alerts rely on these two of node_exporter's own.
    matches '^node_textfile_mtime_seconds\{file="(.*/)?nodedescd.prom"\}' last_output
    matches '^node_infiniband_info\{' last_output
    expect success systemctl show --value --property Result nodedescd-metrics.service
}

# slurmd's clock is an hour ahead of the daemon's, so that every fault has outlasted the grace.
start_slurm() {
    recipe "$PAGE" Slurm >/etc/slurm/nodedescd-health
    printf '%s\n' '#!/bin/sh' /etc/slurm/nodedescd-health 'echo >>/run/health-checks' >/etc/slurm/counted-health
    chmod +x /etc/slurm/*-health
    touch /run/health-checks
    mkdir -p /var/spool/slurm{d,ctld}
    echo '127.0.0.1 localhost node07' >/etc/hosts
    printf '%s\n' ClusterName=lab 'SlurmctldHost=node07(127.0.0.1)' StateSaveLocation=/var/spool/slurmctld \
        ProctrackType=proctrack/linuxproc CommunicationParameters=NoInAddrAny MessageTimeout=60 \
        HealthCheckProgram=/etc/slurm/counted-health HealthCheckInterval=3 \
        'NodeName=gpu07 NodeHostname=node07 NodeAddr=127.0.0.1' \
        'PartitionName=all Nodes=ALL' 'PartitionName=hidden Nodes=ALL Hidden=YES' >/etc/slurm/slurm.conf
    # getaddrinfo gives no IPv4 address on a host that has only the loopback's.
    ip address add 192.0.2.7/32 dev lo
    slurmctld -D >"$LAB_LOGS/slurmctld.log" 2>&1 &
    eventually 120 matches ' is UP' scontrol ping
    unshare --time --monotonic 3600 --fork slurmd -D >"$LAB_LOGS/slurmd.log" 2>&1 &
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

stale_sm_drains_nothing() {
    after_a_check expect 'idle none' node_state
    expect "$FACTORY_NAME" sm_name mlx5_0
}

break_settings() {
    echo 'format = "%q"' >/etc/nodedescd.toml
    exits 1 systemctl restart "$UNIT"
}

mend_settings() {
    rm /etc/nodedescd.toml
    systemctl restart "$UNIT"
}

own_fault_drains_and_its_end_resumes() {
    break_settings
    eventually 120 matches '^drained nodedescd: settings refused and daemon not running for' node_state
    systemctl start nodedescd-metrics.service
    exits 0 scrape
    matches '^nodedescd_settings_refused 1' last_output
    matches '^nodedescd_daemon_running 0' last_output
    matches '^node_textfile_scrape_error 0' last_output
    mend_settings
    eventually 120 expect 'idle none' node_state
}

others_drains_stay() {
    scontrol update NodeName=gpu07 State=DRAIN Reason='bad DIMM'
    break_settings
    after_a_check expect 'drained bad DIMM' node_state
    # As on a host whose daemon has failed ever since the boot: systemd has the time.
    rm /run/nodedescd/alive-until
    eventually exits 1 as_nobody nodedescd health --grace 2
    exits 0 as_nobody nodedescd health
    mend_settings
    after_a_check expect 'drained bad DIMM' node_state
}
