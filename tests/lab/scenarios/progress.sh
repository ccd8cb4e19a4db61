# A command that has to wait says what for, on a terminal and nowhere else.
on_terminal() { strace -o written -s 300 -e trace=write "$@" 2>/dev/console; }
fabric A
adapter mlx5_0 A sa=silent

exits 3 on_terminal nodedescd --once --timeout 5
matches 'write\(2, .*waiting for mlx5_0 port 1: ' cat written
exits 3 on_terminal nodedescd audit
matches 'write\(2, .*asking which fabric' cat written

exits 3 nodedescd --once --timeout 5
lacks 'waiting for' last_output
