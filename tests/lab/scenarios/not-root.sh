# Without root, `status` shows what it can, and the rest says why it cannot work.
fabric A
adapter mlx5_0 A "description=node07 mlx5_0"

exits 3 as_nobody nodedescd status
matches 'node07 mlx5_0' last_output
matches root last_output

for arguments in --once --foreground; do
    exits 2 as_nobody timeout 30 nodedescd $arguments
    matches root last_output
    expect 1 grep -c . <(last_output)
done
expect 0 count mlx5_0 writes
expect 0 count mlx5_0 sa_queries
