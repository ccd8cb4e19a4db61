# kernels: 6.12
# Absurd settings are refused in a line, and a kernel limit that is reached is told once.
# is_refused REGEX ARGUMENT...
is_refused() {
    exits 2 timeout 30 nodedescd "${@:2}"
    at_most 500 wc -c < <(last_output)
    matches "$1" last_output
}
# repeat TEXT TIMES
repeat() { awk -v text="$1" -v times="$2" 'BEGIN { while (times--) printf "%s", text }'; }
for name in mlx5_{0..3}; do card "$name"; done
attach mlx5_0 mlx5_1

printf 'host = "%s"\nformat = "%s"\n' "$(repeat aaaaaaaaaa 50000)" "$(repeat %h%h%h%h%h%h%h%h%h%h 25000)" >huge.toml
is_refused 'huge.toml.*[0-9]+' status --config huge.toml
is_refused 'huge.toml.*[0-9]+' --config huge.toml
for length in 1000 100000; do
    echo "$(repeat kkkkkkkkkk $length) = 1" >key.toml
    is_refused key.toml status --config key.toml
done
is_refused format --once --format "$(repeat %h%h%h%h%h 10000)"
is_refused 'the most is [0-9]+ seconds' --once --timeout 1e300
expect 0 count mlx5_0 writes

echo 1 >/proc/sys/fs/inotify/max_user_watches
echo 'poll_seconds = 1' >/etc/nodedescd.toml
start_daemon
eventually expect "node07 mlx5_1" card_name mlx5_1
attach mlx5_2 mlx5_3
eventually expect "node07 mlx5_3" card_name mlx5_3
write_name mlx5_3 rival
eventually expect "node07 mlx5_3" card_name mlx5_3
expect 1 grep -c inotify <(daemon_log)
