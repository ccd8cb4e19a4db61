# kernels: 6.12
# Hostnames that DHCP and reverse DNS hand out.
notes() { status_json | jq -c .notes; }
card mlx5_0
attach mlx5_0
hostname 192.0.2.5
start_daemon
eventually 20 matches '^192[.-]0[.-]2[.-]5 mlx5_0$' card_name mlx5_0
hostname 12345
eventually 20 expect "12345 mlx5_0" card_name mlx5_0
hostname 7.rack3.example
eventually 20 expect "7 mlx5_0" card_name mlx5_0
hostname node07
eventually 20 expect "node07 mlx5_0" card_name mlx5_0

falls=0
for placeholder in bogon localhost; do
    hostname $placeholder
    eventually expect $((++falls)) grep -c placeholder "$LAB_LOGS/nodedescd.log"
    hostname $placeholder.localdomain
    exits 0 nodedescd status
    matches 'placeholder.*node07' notes
    expect "node07 mlx5_0" card_name mlx5_0
    expect $falls grep -c placeholder <(daemon_log)
    hostname node07
    eventually expect '[]' notes
done
