# Format codes, rules per device, a host file that comes late, and reloads both good and bad.
card mlx5_0 pci=0000:00:10.0
card mlx5_10
card mlx5_2
card mlx5_3
attach mlx5_0 mlx5_10 mlx5_2 mlx5_3
hostname node07.cluster

printf 'format = "%%h %%d"\nfromat = 1\n' >/etc/nodedescd.toml
exits 2 nodedescd
matches '/etc/nodedescd.toml, line 2: unknown field' last_output
exits 2 nodedescd --once
expect 0 count mlx5_0 writes

cat >/etc/nodedescd.toml <<END
format = "%h HCA-%n"
[[device]]
guid = "$(fact mlx5_0 guid)"
format = "%H %p"
[[device]]
name = "*_3"
exclude = true
END
start_daemon
eventually expect "node07.cluster 0000:00:10.0" card_name mlx5_0
eventually expect "node07 HCA-2" card_name mlx5_10
eventually expect "node07 HCA-3" card_name mlx5_2
expect 0 count mlx5_3 writes
exits 0 nodedescd preview
matches '^format: "%h HCA-%n", from /etc/nodedescd.toml$' last_output
matches '^rule 1 .guid = .*: mlx5_0$' last_output
matches '^no rule: mlx5_2, mlx5_10$' last_output

echo 'format = "%q"' >/etc/nodedescd.toml
kill -HUP "$DAEMON_PID"
eventually matches 'line 1: .*keeping the old settings' daemon_log
exits 0 nodedescd status
matches '^mlx5_2 ' last_output
matches 'line 1: %q' last_output
printf '# caf\xe9\n' >/etc/nodedescd.toml
exits 0 nodedescd status
matches 'not UTF-8' last_output
hostname node08
eventually expect "node08 HCA-3" card_name mlx5_2

echo 'host_file = "/run/label"' >/etc/nodedescd.toml
matches 'settings file has changed' nodedescd status
kill -HUP "$DAEMON_PID"
eventually matches 'waiting for a real one' daemon_log
printf 'rack7-n3\r\n' >/run/label
eventually expect "rack7-n3 mlx5_3" card_name mlx5_3

# Sub-functions share their card's PCI address, and not its name.
echo 'format = "%h %p"' >/etc/nodedescd.toml
kill -HUP "$DAEMON_PID"
eventually expect "node08 0000:00:10.0" card_name mlx5_0
writes=$(count mlx5_0 writes)
for number in 88 89; do
    card "sf$number" subfunction_of=mlx5_0 "sfnum=$number"
    attach "sf$number"
    eventually expect "node08 sf$number" card_name "sf$number"
done
expect "$writes" count mlx5_0 writes
