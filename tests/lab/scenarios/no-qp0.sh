# A port that cannot send a trap gets its name written again, until firmware's own trap arrives.
fabric A
adapter mlx5_0 A qp0=absent lose_traps=1
adapter mlx5_1 A qp0=denied lose_traps=1

start_daemon
for name in mlx5_0 mlx5_1; do
    eventually expect "node07 $name" sm_name $name
    expect 2 count $name writes
    expect 0 count $name host_traps
done
exits 0 nodedescd status
