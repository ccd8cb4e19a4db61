# Once settled, the daemon logs nothing, sends nothing and writes nothing. SIGTERM ends it cleanly.
activity() { echo "$(daemon_log | wc -l) lines, $(count mlx5_0 mads) MADs, $(count mlx5_0 writes) writes"; }
is_still() {
    local before
    before=$(activity)
    throughout "$1" expect "$before" activity
}
fabric A
adapter mlx5_0 A traps=never

start_daemon
eventually expect "node07 mlx5_0" sm_name mlx5_0
eventually matches 'the SM holds "node07 mlx5_0"' daemon_log
eventually is_still 6

is_still 30
stop_daemon
expect "node07 mlx5_0" card_name mlx5_0
