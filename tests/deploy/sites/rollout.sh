# The playbook of docs/rollout.md, as printed, on a node whose cards have openibd's names.

PAGE=$PROJECT/docs/rollout.md

save_playbook() {
    follow_recipe "$PAGE" 'Before you start'
    cd rollout || return
    # shellcheck disable=SC2016 # Markdown's fences
    sed -n '/^```yaml$/,/^```$/{/^```/!p}' "$PAGE" >nodedescd.yml
    printf '%s\n' '[infiniband]' 'node07 ansible_python_interpreter=/usr/bin/python3' >inventory
    printf '%s\n' '[defaults]' 'inventory = inventory' 'timeout = 300' \
        '[ssh_connection]' "ssh_args = -F $HOME/ssh_config -o ControlPath=$HOME/ssh" 'pipelining = true' >ansible.cfg
}

# play [ARGUMENT...]
play() {
    bash -c "$(recipe "$PAGE" 'Running it') \"\$@\"" play "$@"
}

name_as_openibd() {
    node begin_race
    node eventually test -e /sys/class/infiniband/ibp0s17
    node udevadm settle
    node systemctl stop rdma-ndd
    node write_name ibp0s16 "node07 HCA-1"
    node write_name ibp0s17 "node07 HCA-2"
    node end_race
    node matches Mellanox sm_name mlx5_1
}

writes() {
    echo "$(node count mlx5_0 writes) $(node count mlx5_1 writes)"
}

# refused_before_any_host SETTINGS REASON
refused_before_any_host() {
    echo "$1" >nodedescd.toml
    RDMA_NDD_ND_FORMAT='%h %d' exits 2 play
    matches "$2" last_output
    matches 'changed=0 .*failed=1' last_output
    node test ! -e /etc/nodedescd.toml
}

bad_files_reach_no_host() {
    cp nodedescd.toml good.toml
    refused_before_any_host 'host = "node07"' 'failed: .*item=--shared-image'
    refused_before_any_host 'format = "node07 %d"' 'failed: .*item=--shared-image'
    refused_before_any_host 'fromat = "%h %d"' 'line 1'
    mv good.toml nodedescd.toml
}

# in_image FILE: as the node's initramfs has it.
in_image() {
    node sh -c 'cat /boot/initrd.img-*' >"$HOME/image"
    zstd --decompress --stdout "$HOME/image" | cpio --quiet --extract --to-stdout "$1"
}

first_run_keeps_the_names() {
    local before
    before=$(writes)
    exits 0 play
    node expect nodedescd daemons
    node eventually named mlx5_1 "node07 HCA-2"
    node named mlx5_0 "node07 HCA-1"
    expect "$before" writes
}

new_settings_reach_the_daemon_and_the_image() {
    local daemon
    daemon=$(node daemon_pid)
    echo 'format = "%h rack7-%d"' >nodedescd.toml
    exits 0 play
    matches 'nodedescd: rebuilt /boot/initrd' last_output
    # The settings and the image, and not the package.
    matches 'changed=2 ' last_output
    node expect "node07 rack7-ibp0s17" card_name mlx5_1
    node expect_both_right "node07 rack7-"
    expect "$daemon" node daemon_pid
    expect 'format = "%h rack7-%d"' in_image etc/nodedescd.toml
}

refused_reload_stops_the_play() {
    cp nodedescd.toml good.toml
    echo 'fromat = "%h %d"' >nodedescd.toml
    exits 2 play --start-at-task 'Put the settings in place, before the package starts the daemon' --extra-vars manager=apt
    matches 'Unable to reload service' last_output
    node matches 'line 1.*fromat' journalctl --unit rdma-ndd
    node expect active unit_property ActiveState
    node expect "node07 rack7-ibp0s17" card_name mlx5_1
    mv good.toml nodedescd.toml
    copy_to_node nodedescd.toml /etc/nodedescd.toml
}

old_drop_in_stops_the_play() {
    node drop_in format 'Environment="RDMA_NDD_ND_FORMAT=%%h old-%%d"'
    node systemctl restart rdma-ndd
    exits 2 play --start-at-task 'Put the settings in place, before the package starts the daemon' --extra-vars manager=apt
    matches 'FAILED.*is overridden' last_output
}

removal_brings_the_stock_daemon_back() {
    follow_recipe "$PAGE" 'The way back' 2
    node expect rdma-ndd daemons
    node eventually expect "node07 old-ibp0s17" card_name mlx5_1
    node sh -c 'dpkg --purge nodedescd; rm /etc/systemd/system/rdma-ndd.service.d/format.conf; systemctl daemon-reload'
}

# rpm_host_goes_back_a_release MANAGER: the node is Debian, so Ansible must be told which to use.
rpm_host_goes_back_a_release() {
    node rpm --install /lab/packages/next.rpm
    echo "format = \"%h $1-%d\"" >nodedescd.toml
    exits 0 play --extra-vars "manager=$1"
    node expect 1 rpm --query --queryformat '%{RELEASE}' nodedescd
    node expect_both_right "node07 $1-"

    # As the page advises for keeping the names.
    node systemctl --quiet mask rdma-ndd
    node sh -c "$(recipe "$PAGE" 'The way back' | sed -n "s/^sudo \\($1 .*\\)/\\1/p")"
    node expect "" daemons
    node expect "node07 $1-ibp0s17" card_name mlx5_1
    node systemctl --quiet unmask rdma-ndd
}

boot_node
save_playbook
name_as_openibd
bad_files_reach_no_host
first_run_keeps_the_names
new_settings_reach_the_daemon_and_the_image
# Rebuilding it takes minutes under emulation.
node sh -c 'rm /boot/initrd.img-*'
refused_reload_stops_the_play
old_drop_in_stops_the_play
removal_brings_the_stock_daemon_back
rpm_host_goes_back_a_release dnf
rpm_host_goes_back_a_release zypper
