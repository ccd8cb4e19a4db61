# Where modprobe has an install command for ib_umad, as on a BlueField, it runs in the real root and to its end.
clone installed dpu
release=$(kernel_release)
echo 'install ib_umad /sbin/modprobe --ignore-install ib_umad && /usr/sbin/configure-dpu' |
    write_in dpu /etc/modprobe.d/dpu.conf
write_in dpu /usr/sbin/configure-dpu <<'END'
#!/bin/sh
echo began >>/run/dpu-log
(until [ -e /run/dpu-may-finish ]; do sleep 1; done; echo finished >>/run/dpu-log) &
END
in_root dpu chmod +x /usr/sbin/configure-dpu

in_root dpu mkinitramfs -o /tmp/initramfs-tools "$release"
in_root dpu dracut --quiet /tmp/dracut "$release"
for generator in initramfs-tools dracut; do
    as_root cat "$WORK/dpu/tmp/$generator" | cat >"$WORK/dpu.image"
    mkdir "$generator"
    (boot "$TESTS/guest/dpu.sh" "$generator")
done
