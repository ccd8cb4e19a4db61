# shellcheck shell=bash
# A lab scenario that prints one scrape of a running daemon, with hostile bytes at the SM and in the PSID.
fabric A
adapter mlx5_0 A traps=never lose_traps=1000 'description=\x1b[2J\x0a"\x5c\xc2\x9b\xff' 'board_id="\x5c'
start_daemon
eventually matches 'verdict="stale"' nodedescd status --prometheus
exits 1 nodedescd status --prometheus --verbose
last_output
