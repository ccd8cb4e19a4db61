# A command that has to wait says what for, on a terminal and nowhere else.
on_terminal() { strace -o written -s 300 -e trace=write "$@" 2>/dev/console; }
fabric A
adapter mlx5_0 A sa=silent

exits 3 on_terminal nodedescd --once --timeout 15
matches 'write\(2, .*waiting for mlx5_0 port 1: ' cat written
exits 3 on_terminal nodedescd audit
matches 'write\(2, .*asking which fabric' cat written

exits 3 nodedescd --once --timeout 5
lacks 'waiting for' last_output

tune mlx5_0 sa=answers
other_host slow A "node01 mlx5_0"
wait_active slow
expect "node01 mlx5_0" sm_name slow
tune slow lose_name_reads=1
exits 0 on_terminal nodedescd audit --ask-nodes
matches 'write\(2, .*asking the nodes through mlx5_0 port 1: 0 of 3' cat written
