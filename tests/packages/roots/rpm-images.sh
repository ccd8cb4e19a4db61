# The .rpm's scriptlets rebuild a dracut image that has RDMA modules, with the daemon and then without it.
clone stock rpm
release=$(kernel_release)
image=/boot/initramfs-$release.img
# Without systemd an image is quicker to build.
echo 'omit_dracutmodules+=" systemd systemd-initrd dracut-systemd "' | write_in rpm /etc/dracut.conf.d/quick.conf
in_root rpm cp "/boot/initrd.img-$release" "$image"
# This one has none, and is left alone.
in_root rpm sh -c "echo /etc/hostname | cpio -o -H newc >/boot/initrd-$release && cp /boot/initrd-$release /tmp/plain"

in_root rpm rpm --install /lab/packages/{debian-files,first}.rpm
in_root rpm lsinitrd "$image" >listing
matches sbin/nodedescd cat listing
matches ib_umad.ko cat listing
in_root rpm cmp "/boot/initrd-$release" /tmp/plain

# Nor does our own module make an image look as if it had an RDMA driver, at the next upgrade.
echo 'force_drivers=""' | write_in rpm /etc/dracut.conf.d/no-driver.conf
in_root rpm dracut --quiet --force "/boot/initrd-$release" "$release"
in_root rpm lsinitrd "/boot/initrd-$release" >listing
matches sbin/nodedescd cat listing
lacks 'ib_(core|umad).ko' cat listing
# This time the driver comes from another of dracut's modules.
echo 'installkernel() { instmods iblab_ib; }' | write_in rpm /usr/lib/dracut/modules.d/95site/module-setup.sh
exits 0 in_root rpm rpm --upgrade /lab/packages/next.rpm
expect "nodedescd: rebuilding $image" grep rebuilding <(last_output)
matches ib_umad.ko in_root rpm lsinitrd "$image"

in_root rpm rpm --erase nodedescd
in_root rpm lsinitrd "$image" >listing
matches iblab_ib cat listing
lacks nodedescd cat listing
