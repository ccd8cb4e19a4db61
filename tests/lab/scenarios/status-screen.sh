# A large host with faults on two fabrics, whose SMs have the same LID: the screen fits, and leads with what matters.
# kernels: 6.12
hostname gpu-rack12-node07
fabric A
fabric B
for number in 0 1 2 3; do
    card "mlx5_$number" "description=gpu-rack12-node07 mlx5_$number"
    plug "mlx5_$number" A
done
card mlx5_4 "description=gpu-rack12-node07 mlx5_4" cable_speed=SDR pcie_width=8
card mlx5_5
plug mlx5_4 B
plug mlx5_5 B
wait_active mlx5_{0..5}
attach mlx5_{0..5}
expect "$(port_fact mlx5_0 sm_lid)" port_fact mlx5_5 sm_lid

exits 1 nodedescd status --verbose
lacks '^.{101}' last_output
expect '6 ports: 5 right, 1 wrong-card' head -n 1 <(last_output)
matches "^mlx5_4: PCIe x8 at 32 GT/s, below the card's x16" head -n 3 <(last_output)
matches '4x SDR; speed: both ends could go faster' head -n 4 <(last_output)
expect mlx5_4 grep -m 1 -x 'mlx5_.' <(last_output)
expect '1 1 1 1 2 2' echo "$(last_output | awk '/^mlx5_. +1 / { print $3 }' | xargs)"
matches "^fabric 2: its SM is $(port_fact sm_B port_guid)" last_output

exits 0 nodedescd status mlx5_4 mlx5_0 --verbose --json
expect 'mlx5_0 mlx5_4' jq -r '[.ports[].device] | join(" ")' <(last_output)
expect '16 8' jq -r '[.cards[].pcie.width] | join(" ")' <(last_output)
exits 1 nodedescd status mlx5_5
lacks mlx5_0 last_output
exits 2 nodedescd status mlx5_9
matches 'no RDMA device "mlx5_9"' last_output
