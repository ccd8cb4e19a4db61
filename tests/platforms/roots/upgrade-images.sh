# After an upgrade from each released .deb, each generator's image has the new program and the edited settings.
clone stock upgraded
release=$(kernel_release)

for version in 0.1.0 0.2.1; do
    as_if_booted upgraded dpkg -i "/lab/released/$version/nodedescd.deb"
    in_root upgraded sh -c "cat /lab/edits-$version.toml >>/etc/nodedescd.toml"
    as_if_booted upgraded dpkg -i /lab/packages/next.deb
    in_root upgraded dracut --quiet --force /tmp/dracut "$release"

    for image in "/boot/initrd.img-$release" /tmp/dracut; do
        in_root upgraded lsinitrd --file usr/sbin/nodedescd "$image" | cmp - "$BINARY"
        in_root upgraded lsinitrd --file etc/nodedescd.toml "$image" | cmp - "$WORK/upgraded/etc/nodedescd.toml"
    done

    as_if_booted upgraded dpkg --purge nodedescd
    expect "" in_root upgraded find /etc /usr -name '*nodedescd*'
    lacks nodedescd in_root upgraded lsinitramfs "/boot/initrd.img-$release"
done
