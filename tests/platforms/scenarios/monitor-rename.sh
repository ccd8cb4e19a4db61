# With no uevent and no poll, only RDMA netlink's monitor can tell of a rename.
# Linux 6.12 is the control: its monitor has no such event, so there nothing does.
# kernels: 6.12 newest
fabric A
adapter mlx5_0 A traps=never
echo 'poll_seconds = 0' >/etc/nodedescd.toml
start_daemon
eventually expect "node07 mlx5_0" sm_name mlx5_0
eventually matches 'the SM holds' daemon_log

tune mlx5_0 uevents=suppressed
uevents=$(</sys/kernel/uevent_seqnum)
rdma dev set mlx5_0 name ibp1s0
if [[ $LAB_KERNEL == 6.12 ]]; then
    throughout 15 expect "node07 mlx5_0" card_name mlx5_0
else
    eventually 15 expect "node07 ibp1s0" card_name mlx5_0
    eventually expect "node07 ibp1s0" sm_name mlx5_0
fi
expect "$uevents" cat /sys/kernel/uevent_seqnum
