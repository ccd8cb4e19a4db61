# A host with no RDMA devices, and then one with no RDMA stack, is told so in a sentence. Nothing loads a module.
says_once() { expect 1 grep -Eci "$1" <(last_output); }

exits 0 nodedescd status
says_once 'no RDMA devices?'
exits 0 nodedescd --once
matches 'no RDMA devices?' last_output

unload_stack
exits 0 nodedescd status
says_once ib_core
start_daemon
eventually matches ib_core daemon_log
lacks ib_core lsmod

load_stack
card mlx5_0
attach mlx5_0
eventually expect "node07 mlx5_0" card_name mlx5_0
stop_daemon
