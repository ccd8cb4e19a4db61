# Installing or removing either package never takes anything out of an image that dracut built.
clone stock dracut-host
release=$(kernel_release)
image=/boot/initrd.img-$release
MODULES=/usr/lib/dracut/modules.d
# Without systemd an image is quicker to build.
echo 'omit_dracutmodules+=" systemd systemd-initrd dracut-systemd "' |
    write_in dracut-host /etc/dracut.conf.d/quick.conf
# Like Warewulf's, this module is in an image only if the command line asks for it.
printf '%s\n' 'check() { return 255; }' 'install() { inst_simple /etc/issue /wwinit; }' |
    write_in dracut-host "$MODULES/90wwinit/module-setup.sh"
in_root dracut-host rpm --install /lab/packages/debian-files.rpm

in_chroot() {
    in_root dracut-host "$@"
}

on_running_host() {
    as_if_booted dracut-host "$@"
}

# expect_untouched COMMAND...
expect_untouched() {
    local before
    before=$(in_chroot sha256sum "$image")
    exits 0 "$@"
    expect "$before" in_chroot sha256sum "$image"
    expect "" in_chroot find /boot -name '*nodedescd*'
}

# expect_advice REASON COMMAND...
expect_advice() {
    expect_untouched "${@:2}"
    matches "$image was not rebuilt, because .*$1" last_output
}

follow_advice() {
    in_chroot sh -c "$(last_output | grep -A 1 'To rebuild it, run' | tail -n 1)"
}

list_image() {
    in_chroot lsinitrd "$image" >listing
    matches iblab_ib cat listing
}

in_chroot dracut --quiet --force --no-hostonly --add wwinit /tmp/own-options "$release"
in_chroot dracut --quiet --force --kver "$release" /tmp/plain

for kind in deb rpm; do
    install=(dpkg --install /lab/packages/first.deb) remove=(dpkg --purge nodedescd)
    if [[ $kind == rpm ]]; then
        install=(rpm --install /lab/packages/first.rpm) remove=(rpm --erase nodedescd)
        # An rpm host has only dracut's tools.
        in_chroot rm /usr/bin/lsinitramfs
    fi

    in_chroot cp /tmp/own-options "$image"
    expect_advice "not a running system" in_chroot "${install[@]}"
    expect_untouched in_chroot "${remove[@]}"
    expect_advice "options of its own .*--add 'wwinit'" on_running_host "${install[@]}"
    follow_advice
    list_image
    matches ' wwinit$' cat listing
    matches sbin/nodedescd cat listing
    expect_advice "options of its own" on_running_host "${remove[@]}"

    in_chroot cp /tmp/plain "$image"
    # As a tool that gives the chroot processes of its own, and the build host's /run.
    expect_advice "not a running system" in_chroot sh -c 'mkdir -p /run/systemd/system && "$@"' sh "${install[@]}"
    in_chroot "${remove[@]}"
    exits 0 on_running_host "${install[@]}"
    matches "nodedescd: rebuilt $image" last_output
    list_image
    matches sbin/nodedescd cat listing
    matches ib_umad.ko cat listing
    on_running_host "${remove[@]}"
    list_image
    lacks 'nodedescd|ib_umad' cat listing
done

# The opt-out.
echo 'omit_dracutmodules+=" nodedescd "' | write_in dracut-host /etc/dracut.conf.d/opt-out.conf
expect_untouched on_running_host rpm --install /lab/packages/first.rpm
lacks rebuil last_output
in_chroot rm /etc/dracut.conf.d/opt-out.conf

# The settings that put a file into this image have gone since.
echo 'install_items+=" /etc/issue "' | write_in dracut-host /etc/dracut.conf.d/site.conf
in_chroot dracut --quiet --force "$image" "$release"
in_chroot rm /etc/dracut.conf.d/site.conf
expect_advice "would lack etc/issue\." on_running_host rpm --upgrade /lab/packages/next.rpm

# Our own module does not make an image look as if it had an RDMA driver, and one with none is left alone.
echo 'force_drivers=""' | write_in dracut-host /etc/dracut.conf.d/no-driver.conf
in_chroot dracut --quiet --force "$image" "$release"
in_chroot lsinitrd "$image" >listing
matches sbin/nodedescd cat listing
lacks 'ib_(core|umad).ko' cat listing
expect_untouched on_running_host /usr/share/nodedescd/rebuild-images
expect "" last_output

# This time the driver comes from another of dracut's modules, and the image has the name that RHEL gives it.
echo 'installkernel() { instmods iblab_ib; }' | write_in dracut-host "$MODULES/95site/module-setup.sh"
image=/boot/initramfs-$release.img
in_chroot dracut --quiet "$image" "$release"
matches ib_umad.ko in_chroot lsinitrd "$image"

# A generator that fails spoils nothing, and does not fail the removal.
# shellcheck disable=SC2016 # for the stand-in
printf '#!/bin/sh\necho half >"$3"\nexit 1\n' | write_in dracut-host /usr/sbin/dracut
in_chroot chmod +x /usr/sbin/dracut
exits 1 on_running_host /usr/share/nodedescd/rebuild-images
expect_advice "dracut failed" on_running_host rpm --erase nodedescd
