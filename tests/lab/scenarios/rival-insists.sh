# A rival writes five times a second for 20 s.
fabric A
adapter mlx5_0 A
start_daemon
eventually expect "node07 mlx5_0" sm_name mlx5_0

writes=$(count mlx5_0 writes)
end=$((SECONDS + 20))
while ((SECONDS < end)); do
    printf rival >/sys/class/infiniband/mlx5_0/node_desc
    writes=$((writes + 1))
    sleep 0.2
done
at_most $((writes + 10)) count mlx5_0 writes

eventually 90 expect "node07 mlx5_0" sm_name mlx5_0
echo "right $((SECONDS - end)) s after the fight"
expect "node07 mlx5_0" card_name mlx5_0
expect 1 grep -c WARN "$LAB_LOGS/nodedescd.log"
