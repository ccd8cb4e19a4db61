# Thirty changes in five seconds; then a name too long to fit; then one with control characters.
set_hostname() { printf '%b\n' "$1" >/proc/sys/kernel/hostname; }
fabric A
adapter mlx5_0 A
adapter mlx5_10 A traps=never
start_daemon
eventually expect "node07 mlx5_10" sm_name mlx5_10

for number in {1..30}; do
    set_hostname "host$number"
    sleep 0.15
done
eventually expect "host30 mlx5_0" sm_name mlx5_0
eventually expect "host30 mlx5_10" sm_name mlx5_10
lacks 'ERR 3804' sm_log A

# It fits with the shorter device name, and no card's name gives way to another's.
long=$(printf 'é%.0s' {1..28})
set_hostname "$long"
eventually 90 matches '^(é){13}-[0-9a-f]{12} mlx5_10$' sysfs_name mlx5_10
eventually 90 expect "$long mlx5_0" sysfs_name mlx5_0
expect 1 grep -c 'over 63 bytes' "$LAB_LOGS/nodedescd.log"

card mlx5_2
set_hostname 'a\e[2Jb'
attach mlx5_2
eventually expect 'a_[2Jb mlx5_2' card_name mlx5_2
