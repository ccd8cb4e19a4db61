# Each format gives the same text under nodedescd as under the real rdma-ndd.
card mlx5_0 link=ethernet
attach mlx5_0
hostname node07.cluster.example

for format in '' '%h' '%d@%h %h' '/root %d' ' %h  %d ' '%%h %%d' '100% %h%x-%d' '"%h" é\d' "$(printf 'x%.0s' {1..49}) %h %d"; do
    export RDMA_NDD_ND_FORMAT=$format
    printf unnamed >/sys/class/infiniband/mlx5_0/node_desc
    start_rdma_ndd
    eventually lacks '^unnamed$' card_name mlx5_0
    theirs=$(card_name mlx5_0)
    kill "$DAEMON_PID"
    wait "$DAEMON_PID" || true

    printf unnamed >/sys/class/infiniband/mlx5_0/node_desc
    exits 0 nodedescd --once
    expect "$theirs" card_name mlx5_0
done
