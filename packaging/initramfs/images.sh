# shellcheck shell=sh
# Brings the initramfs images in /boot up to date, and never takes anything but nodedescd out of one.
# It follows service.sh. The packages' scripts hold a copy, since they need it when our files have gone.

# rebuild_images installed|removed
# Only the images of the running and the newest kernel, so that the others remain to fall back on.
rebuild_images() {
    export LC_ALL=C
    state=$1 status=0
    if [ -n "${DPKG_ROOT:-}" ]; then
        echo "nodedescd: no initramfs in $DPKG_ROOT was rebuilt. Rebuild it with the command that made it."
        return
    fi
    newest=$(find /lib/modules/ -maxdepth 2 -name modules.dep 2>/dev/null | cut -d / -f 4 | sort -V | tail -n 1)
    for kernel in $({ uname -r; echo "$newest"; } | sort -u); do
        for image in "/boot/initramfs-$kernel.img" "/boot/initrd-$kernel" "/boot/initrd.img-$kernel"; do
            [ ! -f "$image" ] || consider_image || status=1
        done
    done
    return "$status"
}

# This and the functions below work on $image, which is for $kernel.
consider_image() {
    old_files=$(files_in "$image")
    if had lib/dracut/build-parameter.txt; then
        generator=dracut advice="dracut --rebuild $image --kver $kernel"
    elif had conf/initramfs.conf; then
        generator=mkinitramfs advice="mkinitramfs -o $image $kernel"
    else
        return 0
    fi

    # An image with no RDMA driver gains nothing from nodedescd.
    [ "$state" = removed ] || had '/ib_core\.ko' || return 0
    if [ "$state" = removed ] || is_opted_out; then
        had sbin/nodedescd || return 0
    fi

    if ! is_running_system; then
        leave_image "this is not a running system"
    elif is_opted_out; then
        leave_image "this host has opted out, though the image still holds nodedescd"
    elif [ "$generator" = dracut ] && options=$(own_dracut_options); then
        leave_image "it was built with options of its own ($options)"
    else
        replace_image
    fi
}

leave_image() {
    printf 'nodedescd: %s was not rebuilt, because %s. To rebuild it, run:\n    %s\n' "$image" "$1" "$advice"
}

# files_in IMAGE: its files and links.
files_in() {
    { lsinitramfs -l "$1" || lsinitrd "$1"; } 2>/dev/null |
        sed -nE '/^[-l][-rwxsStT]{9} /{ s/ -> .*//; s/.* //; p }' | sort -u
}

# had PATTERN
had() {
    printf '%s\n' "$old_files" | grep -q -- "$1"
}

# Each generator's settings are shell code.
# shellcheck disable=SC2016
is_opted_out() {
    if [ "$generator" = dracut ]; then
        bash -c 'for file in /etc/dracut.conf {/usr/lib/dracut,/etc}/dracut.conf.d/*.conf; do . "$file"; done
            [[ $omit_dracutmodules =~ (^|[[:space:]])nodedescd($|[[:space:]]) ]]'
    else
        bash -c 'for file in /etc/initramfs-tools/{initramfs.conf,conf.d/*,update-initramfs.conf}; do . "$file"; done
            [[ $NODEDESCD_INITRAMFS == n || $update_initramfs == no ]]'
    fi >/dev/null 2>&1
}

# Prints the options that dracut recorded, except those that do not affect the image. It fails if there are none.
own_dracut_options() {
    { lsinitrd "$image" '*lib/dracut/build-parameter.txt' 2>/dev/null || echo unknown; } |
        sed -E "s/--(kver|logfile|tmpdir) '[^']*'//g" | tr -s ' ' '\n' |
        grep -Evx -- '|-[fqv]|--(force|quiet|verbose)' | paste -s -d ' ' | grep .
}

# The new image is built beside the old one, which stays unless the new one has all that it had.
replace_image() {
    new_image=/boot/.nodedescd-initramfs
    if ! build_image "$new_image"; then
        rm -f "$new_image"
        leave_image "$generator failed"
        return 1
    elif lost=$(files_lost_in "$new_image"); then
        rm -f "$new_image"
        leave_image "a new image would lack $lost"
    else
        sync -f "$new_image" && mv -f "$new_image" "$image" || return
        echo "nodedescd: rebuilt $image"
        # Debian's boot loaders learn of a new image through these.
        hooks=/etc/initramfs/post-update.d
        [ ! -d "$hooks" ] || run-parts --arg="$kernel" --arg="$image" "$hooks"
    fi
}

# build_image FILE
build_image() {
    if [ "$generator" = dracut ]; then
        dracut --force --quiet "$1" "$kernel"
    else
        mkinitramfs -o "$1" "$kernel"
    fi
}

# files_lost_in NEW_IMAGE: prints the first few, and fails if there are none.
# What nodedescd brought does not count. Nor do libraries, which follow their programs and change names with updates.
files_lost_in() {
    new_files=$(files_in "$1")
    renaming_rules=$(grep -ls rdma_rename /etc/udev/rules.d/* /lib/udev/rules.d/* | sed 's#.*/#/#')
    printf '%s\n' "$old_files" "$new_files" "$new_files" | sort | uniq -u |
        grep -Ev 'nodedescd|rdma-ndd\.service|/ib_(umad|core)\.ko|\.so(\.[0-9]+)*$' |
        grep -Fv -e "${renaming_rules:-/rdma_rename}" -e /rdma_rename | sed -n 1,3p | paste -s -d ' ' | grep .
}
