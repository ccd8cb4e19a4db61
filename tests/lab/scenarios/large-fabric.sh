# A port with a high LID probes the SA before it asks.
fabric_without_sm A
card mlx5_0 traps=never
plug mlx5_0 A
reserve_lid mlx5_0 A 1000
start_sm A
wait_active mlx5_0
expect 1000 port_fact mlx5_0 lid
attach mlx5_0
exits 1 nodedescd status
expect "$FACTORY_NAME" jq -r '.ports[0].sm' <(status_json)
probes=$(count mlx5_0 sa_probes)

start_daemon
eventually 200 expect "node07 mlx5_0" sm_name mlx5_0
at_least $((probes + 1)) count mlx5_0 sa_probes
