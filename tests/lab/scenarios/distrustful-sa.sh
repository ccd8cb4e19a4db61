# An SA that will not say what it holds: the likely cause, two blind notices, and then quiet.
# One that is only rerouting is told apart from those, and is asked again.
activity() { echo "$(count mlx5_0 mads) $(count mlx5_1 mads) $(count mlx5_2 host_traps) $(daemon_log | wc -l)"; }
fabric A
adapter mlx5_0 A traps=never sa=distrustful
adapter mlx5_1 A traps=never sa=no-record
adapter mlx5_2 A traps=never sa=busy
adapter mlx5_3 A traps=never sa=rerouting
sweeps=$(settled_sweeps A)

start_daemon
for name in mlx5_{0..3}; do eventually expect "node07 $name" sysfs_name "$name"; done
exits 3 nodedescd status
matches 'cannot verify: .*enhanced trust' grep -A 1 '^mlx5_0 port 1:' <(last_output)
matches 'mlx5_1 port 1: cannot verify: .*no record of this port' last_output
matches 'mlx5_2 port 1: cannot verify: .*busy' last_output
matches 'cannot verify: the SA does not answer' grep -A 1 '^mlx5_3 port 1:' <(last_output)

for name in mlx5_{0..3}; do
    eventually 90 expect 2 count "$name" host_traps
    eventually expect "node07 $name" sm_name "$name"
done
throughout 15 expect "$(activity)" activity
expect 4 grep -c 'cannot verify' "$LAB_LOGS/nodedescd.log"

mads=$(count mlx5_0 mads)
tune mlx5_3 sa=answers
eventually 120 matches 'mlx5_3 port 1: the SM holds "node07 mlx5_3"' daemon_log
expect "$mads" count mlx5_0 mads
expect "$sweeps" heavy_sweeps A
