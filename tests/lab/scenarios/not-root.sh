# Without root, `status` shows what it can, and the rest says why it cannot work.
# No user can read the settings through the daemon, give it orders, or keep root from it.
fabric A
adapter mlx5_0 A "description=node07 mlx5_0"

exits 3 as_nobody nodedescd status
matches 'node07 mlx5_0' last_output
matches root last_output

for arguments in --once --foreground; do
    exits 2 as_nobody timeout 30 nodedescd $arguments
    matches root last_output
    expect 1 grep -c . <(last_output)
done
expect 0 count mlx5_0 writes
expect 0 count mlx5_0 sa_queries

printf '# a secret\nformat = "%%h site-%%d"\n' >/etc/nodedescd.toml
chmod 600 /etc/nodedescd.toml
start_daemon
eventually exits 0 as_nobody nodedescd status
matches '"node07 site-mlx5_0"' last_output
say() { echo "$1" | as_nobody socat -t 10 - UNIX-CONNECT:/run/nodedescd/socket,shut-none; }
matches 'site-mlx5_0' say '"snapshot"'
lacks secret say '"snapshot"'
matches 'only root' say '{"order":"pause"}'
lacks secret cat /run/nodedescd/{memory,nameless}

# As in a container, whose processes the daemon cannot see, and the other way round.
exits 0 unshare --pid --fork nodedescd reload
stop_daemon
unshare --pid --fork --kill-child nodedescd 2>>"$LAB_LOGS/nodedescd.log" &
eventually exits 0 nodedescd reload

for _ in {1..4}; do
    while :; do as_nobody socat -u /dev/null UNIX-CONNECT:/run/nodedescd/socket 2>/dev/null || true; done &
done
throughout 5 expect 1 metric daemon_running
