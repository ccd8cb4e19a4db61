# A firmware reset, a trip to another network namespace, and a name that passes to another card.
fabric A
adapter mlx5_0 A traps=never fail_queries=3
start_daemon --format '%d %g'
name="mlx5_0 $(fact mlx5_0 guid)"
eventually expect "$name" sm_name mlx5_0

reset_firmware mlx5_0
wait_active mlx5_0
eventually expect "$name" card_name mlx5_0
eventually expect "$name" sm_name mlx5_0

ip netns add elsewhere
removals=$(grep -c removed "$LAB_LOGS/nodedescd.log")
rdma dev set mlx5_0 netns elsewhere
eventually at_least $((removals + 1)) grep -c removed "$LAB_LOGS/nodedescd.log"
ip netns exec elsewhere sh -c 'printf tenant >/sys/class/infiniband/mlx5_0/node_desc'
throughout 2 expect tenant card_name mlx5_0
ip netns delete elsewhere
eventually expect "$name" card_name mlx5_0

# The daemon sees neither the leaving nor the coming, only the same name as before.
card successor device=mlx5_0 traps=never
plug successor A
wait_active successor
kill -STOP "$DAEMON_PID"
detach mlx5_0
attach successor
kill -CONT "$DAEMON_PID"
eventually expect "mlx5_0 $(fact successor guid)" sm_name successor
