# kernels: 6.12
# A log that nobody reads stops neither the naming nor SIGTERM. Lines that had to be dropped are counted.
start_with_full_pipe() {
    mkfifo "$1"
    exec {pipe}<>"$1"
    exits 143 timeout 1 sh -c "yes >$1"
    nodedescd --config "$settings" 2>&"$pipe" &
    DAEMON_PID=$!
}
# A long path makes each complaint about the file a long line.
settings=/tmp$(printf '/%0200d' {1..4})/nodedescd.toml
mkdir -p "${settings%/*}"
touch "$settings"
fabric A
adapter mlx5_0 A traps=never

start_with_full_pipe first
eventually 30 named mlx5_0 "node07 mlx5_0"
eventually 30 expect right scraped_verdict mlx5_0
stop_daemon

hostname node08
start_with_full_pipe second
eventually 30 expect "node08 mlx5_0" card_name mlx5_0
echo 'fromat = 1' >"$settings"
for _ in {1..200}; do
    kill -HUP "$DAEMON_PID"
    sleep 0.02
done
hostname node09
eventually 30 expect "node09 mlx5_0" card_name mlx5_0

cat <&"$pipe" >drained &
eventually 30 matches '[1-9][0-9]* log lines were dropped' grep dropped drained
matches 'node08 mlx5_0' grep mlx5_0 drained
stop_daemon
