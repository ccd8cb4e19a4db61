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
matches sbin/nodedescd in_root rpm lsinitrd "$image"
in_root rpm cmp "/boot/initrd-$release" /tmp/plain

in_root rpm rpm --erase nodedescd
in_root rpm lsinitrd "$image" >listing
matches iblab_ib cat listing
lacks nodedescd cat listing
