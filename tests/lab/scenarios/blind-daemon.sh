# kernels: 6.12
# A port that was right is not called so once it cannot be read, or once there is cause for doubt.
echo 'poll_seconds = 1' >/etc/nodedescd.toml
replug() { unplug "$1"; plug "$1" "$2"; wait_active "$1"; }
fabric A
fabric B
adapter hangs A
adapter fails A
adapter moved B ipoib=yes
sm_card standby A
wait_active standby
start_sm standby
start_daemon
eventually exits 0 nodedescd status --prometheus

tune hangs hang_queries=600
tune fails fail_queries=1000000
kill_sm A
for name in hangs fails; do
    eventually expect "$(port_fact standby lid)" port_fact $name sm_lid
    eventually expect "$FACTORY_NAME" sm_name $name
    eventually 20 expect unverified scraped_verdict $name
done
throughout 3 exits 3 nodedescd status --prometheus
expect right scraped_verdict moved

# Its LIDs stay, so only the carrier tells. The daemon's first request shows that it has heard.
tune moved sa=silent
queries=$(count moved sa_queries)
while_daemon_is_stopped replug moved B
eventually at_least $((queries + 1)) count moved sa_queries
expect unverified scraped_verdict moved

tune moved sa=answers
tune hangs hang_queries=0
tune fails fail_queries=0
for name in hangs fails moved; do eventually 120 named $name "node07 $name"; done
eventually 120 exits 0 nodedescd status --prometheus
