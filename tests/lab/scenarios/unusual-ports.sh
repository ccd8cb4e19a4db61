# Limited membership at another P_Key index, a port that needs a GRH, an SM on our own port, and Omni-Path.
cat >partitions.conf <<'END'
Default=0x7fff : ALL=limited, SELF=full ;
Jobs=0x0002, indx0 : ALL=full ;
END
fabric A -P partitions.conf
adapter mlx5_0 A traps=never
expect 0x7fff cat /sys/class/infiniband/mlx5_0/ports/1/pkeys/1
adapter mlx5_1 A grh=required lose_traps=1
adapter hfi1_0 A link=omnipath lose_traps=1
fabric_without_sm B
card mlx5_2 traps=never
plug mlx5_2 B
attach mlx5_2
start_sm mlx5_2
sweeps=$(settled_sweeps B)

start_daemon
for name in mlx5_0 mlx5_1 mlx5_2 hfi1_0; do
    eventually expect "node07 $name" sm_name $name
done
exits 0 nodedescd status
expect 0 count hfi1_0 host_traps
expect 1 count mlx5_2 host_traps
expect "$sweeps" heavy_sweeps B
