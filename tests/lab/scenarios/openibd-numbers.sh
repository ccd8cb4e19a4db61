# kernels: 6.12
# A host that boots ends with openibd's numbers. From then on a card keeps its own, whatever comes or goes.
# numbered CARD=NUMBER...
numbered() {
    local pair
    for pair; do expect "node07 HCA-${pair#*=}" card_name "${pair%=*}" || return; done
}
echo 'format = "%h HCA-%n"' >/etc/nodedescd.toml
for name in mlx5_{0,1,2,3,10,11}; do card "$name"; done
card mlx5_00 physfn=mlx5_0

attach mlx5_3 mlx5_1
start_daemon
eventually numbered mlx5_1=1 mlx5_3=2
attach mlx5_2 mlx5_0
eventually numbered mlx5_0=1 mlx5_1=2 mlx5_2=3 mlx5_3=4
detach mlx5_1
throughout 2 numbered mlx5_0=1 mlx5_2=3 mlx5_3=4
stop_daemon

# Only the cards' own text remembers.
age_host 3600
rm -rf /run/nodedescd
writes=$(count mlx5_3 writes)
exits 0 nodedescd status --json
expect "node07 HCA-3" reported mlx5_2 wanted
start_daemon
eventually expect 1 metric daemon_running
attach mlx5_10
eventually 20 numbered mlx5_10=5
attach mlx5_00
eventually 20 numbered mlx5_00=6
detach mlx5_00
attach mlx5_11
eventually 20 numbered mlx5_11=7

attach mlx5_1
reset_firmware mlx5_2
eventually 20 numbered mlx5_0=1 mlx5_1=2 mlx5_2=3 mlx5_3=4 mlx5_10=5 mlx5_11=7
expect "$writes" count mlx5_3 writes

detach mlx5_0
hostname node08
eventually 20 expect "node08 HCA-3" card_name mlx5_2
eventually 20 expect "node08 HCA-7" card_name mlx5_11
stop_daemon
hostname node07
exits 0 nodedescd --once
numbered mlx5_1=2 mlx5_2=3 mlx5_3=4 mlx5_10=5 mlx5_11=7

# While no daemon runs, a card loses its text and the format changes. /run remembers the numbers.
reset_firmware mlx5_2
echo 'format = "%h ib%n"' >/etc/nodedescd.toml
start_daemon
eventually 20 expect "node07 ib3" card_name mlx5_2
eventually 20 expect "node07 ib7" card_name mlx5_11

# openibd counts afresh, as on `openibd restart`, and its numbers stand.
echo 'format = "%h HCA-%n"' >/etc/nodedescd.toml
kill -HUP "$DAEMON_PID"
eventually 20 numbered mlx5_1=2 mlx5_2=3 mlx5_3=4 mlx5_10=5 mlx5_11=7
number=0
for device in /sys/class/infiniband/*; do
    write_name "${device##*/}" "node07 HCA-$((++number))"
done
eventually matches 'numbers of %n have changed, because openibd' daemon_log
eventually 20 numbered mlx5_1=1 mlx5_10=2 mlx5_11=3 mlx5_2=4 mlx5_3=5

# A ConnectX-8 and its SMI sub-device have one GUID, and go together.
card mlx5_4 link=multiplane
attach mlx5_4
eventually 20 numbered mlx5_4=6
for _ in 1 2 3; do
    add_smi_device mlx5_4 smi0
    eventually matches 'smi0 .*sub-device' nodedescd status
    reset_firmware mlx5_4
    eventually 20 numbered mlx5_4=6
done
numbered mlx5_1=1 mlx5_10=2 mlx5_11=3 mlx5_2=4 mlx5_3=5
