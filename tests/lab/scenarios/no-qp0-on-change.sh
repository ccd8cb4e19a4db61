# kernels: 6.12
# Ports with no QP0, whose firmware will not trap for the same text again, and whose one trap was lost.
echo 'poll_seconds = 0' >/etc/nodedescd.toml
fabric A
adapter alone A link=multiplane traps=on-change lose_traps=1
adapter denied A qp0=denied traps=on-change lose_traps=1
adapter parent A link=multiplane traps=never
add_smi_device parent smi0
sweeps=$(settled_sweeps A)

start_daemon
for name in parent alone denied; do eventually named $name "node07 $name"; done
expect 1 count parent host_traps
expect 1 count parent writes
eventually exits 0 nodedescd status --prometheus

# This reaches the parent's firmware and its SM, and leaves the parent's sysfs as it was.
tune parent traps=while-active
write_name smi0 "node07 smi0"
eventually named parent "node07 parent"
expect "$sweeps" heavy_sweeps A
lacks 'ERR 3804' sm_log A
