# kernels: 6.12
# Beside a daemon, a --once with other names writes none that would be taken back. Where they stay it is the only
# writer, even if it is killed or suspended. A write that fails is named.
fabric A
adapter mlx5_0 A traps=never
adapter mlx5_1 A
start_daemon
eventually exits 0 nodedescd status --prometheus

tune mlx5_1 writes=failing
exits 3 nodedescd --once --timeout 5
matches 'cannot write the name' last_output
tune mlx5_1 writes=stored

writes=$(count mlx5_0 writes)
exits 2 nodedescd --once --format '%h other-%d'
matches 'nothing was written' last_output
hostname localhost
eventually matches 'only a placeholder' daemon_log
exits 2 nodedescd --once --host tmp1
expect "$writes" count mlx5_0 writes
hostname node07

echo 'mend = false' >/etc/nodedescd.toml
exits 0 nodedescd reload
tune mlx5_0 lose_traps=1000
for signal in KILL STOP; do
    nodedescd --once --format "%h $signal-%d" --timeout 600 >once.out 2>&1 &
    once=$!
    eventually expect "node07 $signal-mlx5_0" card_name mlx5_0
    kill -"$signal" "$once"
    write_name mlx5_1 localhost
    eventually 120 expect "node07 mlx5_1" card_name mlx5_1
done
tune mlx5_0 lose_traps=0
kill -CONT "$once"
wait "$once"
named mlx5_0 "node07 STOP-mlx5_0"
named mlx5_1 "node07 STOP-mlx5_1"
eventually 120 exits 0 nodedescd status --prometheus
