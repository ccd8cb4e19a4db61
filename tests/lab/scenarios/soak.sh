# kernels: 6.12
# timeout: 900
# Every disturbance, in a seeded order. Once they end, the scrape, `status` and `saquery` must tell the same truth.
# The slow verification is off, so the daemon has to notice each by itself. For more: --env SEED=2 --env ROUNDS=5
RANDOM=${SEED:-1}
CARDS=(mlx5_0 mlx5_1 mlx5_2 mlx5_3)
printf 'poll_seconds = 1\nverify_seconds = 0\n' >/etc/nodedescd.toml

add_standby() {
    standby=standby$((++standbys))
    sm_card "$standby" A
    wait_active "$standby"
    start_sm "$standby"
}
move_to() { unplug "$card"; plug "$card" "$1"; }

# Each of these has $card for its victim, if it needs one.
new_hostname() { host=node$((RANDOM % 90 + 10)); hostname "$host"; }
placeholder_for_a_moment() { hostname localhost; sleep 0.2; hostname "$host"; }
rival_writes() { write_name "$card" "rival $RANDOM" 2>/dev/null || true; }
cable_moves() { if [[ $(port_fact "$card" peer) == A ]]; then move_to B; else move_to A; fi; }
firmware_resets() { reset_firmware "$card"; }
firmware_forgets() { tune "$card" "description=$FACTORY_NAME"; cable_moves; }
driver_reloads() { detach "$card"; attach "$card"; }
packets_are_lost() { tune "$card" lose_traps=1 lose_sa_queries=1 lose_name_reads=1; }
calls_fail() { tune "$card" fail_writes=1 fail_queries=2; }
calls_hang() { tune "$card" hang_writes=4 hang_queries=4; }
sa_is_busy() { tune "$card" sa=busy; sleep 1; tune "$card" sa=answers; }
sm_freezes() { pause_sm B; new_hostname; sleep 1; resume_sm B; }
sm_fails_over() {
    kill_sm "$master"
    master=$standby
    eventually grep -q 'SUBNET UP' "$LAB_LOGS/opensm-$master.log"
    add_standby
}
daemon_is_killed() { kill -KILL "$DAEMON_PID"; wait "$DAEMON_PID" 2>/dev/null || true; start_daemon; }
daemon_stalls() { while_daemon_is_stopped cable_moves; }
daemon_reloads() { eventually expect 1 metric daemon_running; kill -HUP "$DAEMON_PID"; }
run_directory_goes() { rm -rf /run/nodedescd || true; }
once_runs() { nodedescd --once --timeout 1 >>"$LAB_LOGS/once.log" 2>&1 || [[ $? == [13] ]]; }
DISTURBANCES=(
    new_hostname placeholder_for_a_moment rival_writes cable_moves firmware_resets firmware_forgets driver_reloads
    packets_are_lost calls_fail calls_hang sa_is_busy sm_freezes sm_fails_over daemon_is_killed daemon_stalls
    daemon_reloads run_directory_goes once_runs
)

disturb() {
    local left=("${DISTURBANCES[@]}" "${DISTURBANCES[@]}") pick
    while ((${#left[@]})); do
        pick=$((RANDOM % ${#left[@]}))
        card=${CARDS[RANDOM % ${#CARDS[@]}]}
        echo "$(date +%T) ${left[pick]} $card"
        "${left[pick]}"
        left=("${left[@]:0:pick}" "${left[@]:pick+1}")
        sleep "0.$((RANDOM % 5))"
    done
}

calm_down() {
    for card in "${CARDS[@]}"; do
        tune "$card" hang_writes=0 hang_queries=0 fail_writes=0 fail_queries=0
        tune "$card" lose_traps=0 lose_sa_queries=0 lose_name_reads=0
        wait_active "$card"
    done
    # Until the daemon has looked at a port again, it cannot know what became of it.
    for card in "${CARDS[@]}"; do
        eventually 120 at_least $(($(count "$card" port_queries) + 2)) count "$card" port_queries
    done
}

all_agree() {
    local gap
    eventually 300 exits 0 nodedescd status --prometheus
    matches '^nodedescd_daemon_running 1$' last_output
    for card in "${CARDS[@]}"; do
        matches "^nodedescd_port_verdict.device=\"$card\".*verdict=\"right\"" last_output
        matches "^nodedescd_port_info.*card=\"$host $card\",sm=\"$host $card\"" last_output
        named "$card" "$host $card"
    done
    exits 0 nodedescd status --json
    for card in "${CARDS[@]}"; do
        expect "$host $card" reported "$card" sm
        gap=$(port_fact "$card" host_trap_gap)
        ((gap == 0)) || at_least 5000000 echo "$gap"
    done
}

fabric_without_sm A ports=64
start_sm A
fabric B
adapter mlx5_0 A ipoib=yes
adapter mlx5_1 A ipoib=yes traps=never
adapter mlx5_2 B ipoib=yes traps=on-change qp0=absent
adapter mlx5_3 B ipoib=yes grh=required
host=node07 master=A standbys=0
add_standby
start_daemon
for ((round = 1; round <= ${ROUNDS:-1}; round++)); do
    disturb
    calm_down
    calm_at=$SECONDS
    all_agree
    echo "round $round: all agreed after $((SECONDS - calm_at)) s"
done
stop_daemon
