# A container has a sysfs of its own, whose writes inotify does not report. The slow poll finds them.
rdma system set netns shared
ip netns add container
card mlx5_0 link=ethernet
attach mlx5_0
start_daemon
eventually expect "node07 mlx5_0" card_name mlx5_0

ip netns exec container sh -c 'printf pod-7 >/sys/class/infiniband/mlx5_0/node_desc'
eventually matches 'wrote "pod-7"' daemon_log
eventually expect "node07 mlx5_0" card_name mlx5_0
