# The kernel's own Soft-RoCE takes a name, and has no SM to ask.
modprobe -a dummy crc32_generic rdma_rxe
ip link add lan0 up type dummy
start_daemon

rdma link add rxe0 type rxe netdev lan0
eventually expect "node07 rxe0" sysfs_name rxe0
expect ethernet status_of rxe0 verdict
exits 0 nodedescd status

rdma link delete rxe0
rdma link add rxe1 type rxe netdev lan0
eventually expect "node07 rxe1" sysfs_name rxe1
stop_daemon
