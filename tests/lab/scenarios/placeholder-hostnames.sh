# No placeholder is published, and none that comes back replaces a real name.
set_hostname() { printf '%s\n' "$1" >/proc/sys/kernel/hostname; }
mkdir -p /run/systemd /run/nodedescd
echo buildhost >/run/nodedescd/image-hostname
echo fedora >/run/systemd/default-hostname
echo 'placeholders = ["golden-image"]' >/etc/nodedescd.toml
fabric A
adapter mlx5_0 A
set_hostname '(none)'
start_daemon
eventually matches 'waiting for a real one' daemon_log

for name in '' localhost LOCALHOST.localdomain fedora buildhost golden-image.example; do
    set_hostname "$name"
    exits 1 nodedescd status
    matches no-hostname last_output
done
exits 1 nodedescd --once --timeout 1
expect 0 count mlx5_0 writes

set_hostname node07
eventually expect "node07 mlx5_0" sm_name mlx5_0
set_hostname localhost
adapter mlx5_1 A
eventually expect "node07 mlx5_1" sm_name mlx5_1
eventually exits 0 nodedescd status
expect 1 count mlx5_0 writes
