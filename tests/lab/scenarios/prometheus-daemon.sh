# With a daemon running, a scrape tells its verdicts and counts, and touches neither the card nor the SA.
activity() { echo "$(count mlx5_0 mads) $(count mlx5_0 port_queries)"; }
port='device="mlx5_0",port="1"'
fabric A
adapter mlx5_0 A traps=never 'description=a"b\x5c\x0a\x1b'

exits 1 nodedescd status --prometheus
matches '^nodedescd_daemon_running 0$' last_output
matches 'verdict="wrong-card"' last_output
grep -qF 'sm="a\"b\\\\n\\u{1b}"} 1' <(last_output)
lacks '_total' last_output

echo 'poll_seconds = 0' >/etc/nodedescd.toml
start_daemon
eventually expect 1 metric repairs_total
expect 1 metric "port_verdict{$port,verdict=\"right\"}"
printf 'intruder' >/sys/class/infiniband/mlx5_0/node_desc
eventually expect 1 metric overwrites_total
eventually expect 2 metric writes_total
eventually at_least 2 metric "port_verdict_age_seconds{$port}"
expect 2 echo $(($(count mlx5_0 writes) - 1))

eventually expect 1 metric "port_verdict{$port,verdict=\"right\"}"
before=$(activity)
age=$(metric "port_verdict_age_seconds{$port}")
exits 0 nodedescd status --prometheus
exits 0 as_nobody nodedescd status --prometheus
matches '^nodedescd_daemon_running 1$' last_output
eventually at_least $((age + 1)) metric "port_verdict_age_seconds{$port}"
expect "$before" activity
stop_daemon
expect 0 metric daemon_running
