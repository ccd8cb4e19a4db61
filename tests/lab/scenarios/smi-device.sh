# kernels: 6.12
# A ConnectX-8's SMI sub-device shares its parent's name, so writing it would rename the parent.
fabric A
adapter mlx5_0 A link=multiplane lose_traps=1
start_daemon
eventually expect "node07 mlx5_0" sm_name mlx5_0

add_smi_device mlx5_0 smi0
eventually matches 'smi0: left alone' daemon_log
writes=$(count mlx5_0 writes)
exits 0 nodedescd --once
matches 'smi0 .*sub-device' last_output
expect "node07 mlx5_0" card_name mlx5_0
# That of --once, to the card itself.
expect $((writes + 1)) count mlx5_0 writes

# A NodeRecord for each plane is verified and repaired, even where no trap of the host's gets through.
adapter planes A link=multiplane records=per-plane lid_smps=lost lose_traps=1
add_smi_device planes smi1
eventually named planes "node07 planes"
eventually expect right scraped_verdict planes
exits 0 nodedescd status

adapter twin A link=multiplane records=duplicate
eventually expect "node07 twin" card_name twin
exits 3 nodedescd status twin
matches 'duplicate GUID' last_output
