# kernels: 6.12
# A --once that is killed or suspended beside a daemon leaves it the only writer, and a write that fails is named.
fabric A
adapter mlx5_0 A traps=never
adapter mlx5_1 A
start_daemon
eventually exits 0 nodedescd status --prometheus

tune mlx5_1 writes=failing
exits 3 nodedescd --once --timeout 5
matches 'cannot write the name' last_output
tune mlx5_1 writes=stored

tune mlx5_0 lose_traps=1000
for signal in KILL STOP; do
    nodedescd --once --format '%h other-%d' --timeout 15 >once.out 2>&1 &
    once=$!
    eventually expect "node07 other-mlx5_0" card_name mlx5_0
    kill -"$signal" "$once"
    eventually expect "node07 mlx5_0" card_name mlx5_0
done
kill -CONT "$once"
wait "$once" || true
expect 0 metric overwrites_total
tune mlx5_0 lose_traps=0
eventually 120 exits 0 nodedescd status --prometheus
