# After an upgrade from the released .deb, each generator's image has the new program and the edited settings.
clone stock upgraded
release=$(kernel_release)

in_root upgraded dpkg -i /lab/released/nodedescd.deb
in_root upgraded sh -c 'cat /lab/edits.toml >>/etc/nodedescd.toml'
in_root upgraded dpkg -i /lab/packages/next.deb
in_root upgraded dracut --quiet /tmp/dracut "$release"

for image in "/boot/initrd.img-$release" /tmp/dracut; do
    in_root upgraded lsinitrd --file usr/sbin/nodedescd "$image" | cmp - "$BINARY"
    in_root upgraded lsinitrd --file etc/nodedescd.toml "$image" | cmp - "$WORK/upgraded/etc/nodedescd.toml"
done

in_root upgraded dpkg --purge nodedescd
expect "" in_root upgraded find /etc /usr -name '*nodedescd*'
lacks nodedescd in_root upgraded lsinitramfs "/boot/initrd.img-$release"
