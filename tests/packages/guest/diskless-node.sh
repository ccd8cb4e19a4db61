# A node that boots the image of roots/diskless.sh. systemd gives it the hostname on the kernel's command line.
# image: diskless

early() {
    begin_race
}

booted() {
    local name
    name=$(grep -oP 'systemd.hostname=\K\S+' /proc/cmdline)
    end_race "$name ibp0s17"
    expect_both_right "$name "
    echo "fabric B's SM holds $(sm_name mlx5_1)"
}
