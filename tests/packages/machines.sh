# The machines that the tests use, made from the cached root on each run, and how one is booted.
# `stock` has rdma-core alone. `installed` has the .deb too, and a site's drop-in for the format.
# $KERNEL, $EXTRA_PACKAGES and $EXTRA_MODULES say what they are made of, and $WORK where they are.
# shellcheck disable=SC2153,SC2154 # tests/packages/run sets those

# A root that cannot be mounted ends the guest, where it would wait in a shell.
# Debian 11's dracut would pass on the mount options of the host's own root.
ROOT_ARGUMENTS='root=/dev/vda rw rootfstype=ext4 rootflags=rw fsck.mode=skip rd.shell=0 rd.emergency=reboot'
KERNEL_MODULES=("${GUEST_MODULES[@]}" ext4 crc32c_generic virtio_blk virtio_net virtio_pci)
# They would only take an emulated processor's time; the lab starts its own SMs.
MASKED_UNITS=(
    opensm.service iwpmd.service getty.target systemd-logind.service timers.target e2scrub_reap.service
    ldconfig.service systemd-hwdb-update.service
)

# Only a guest can run the programs of another processor, so such a machine has no generator's image and no `installed`.
is_foreign() {
    [[ $(architecture_of "$KERNEL") != amd64 ]]
}

# in_root MACHINE COMMAND...
in_root() {
    as_root "$TESTS/in-root" "$WORK/$1" "${@:2}"
}

# as_if_booted MACHINE COMMAND...: the packages take it for a running system, though no service can start in it.
# An image is built there many times faster than in a guest.
as_if_booted() {
    # shellcheck disable=SC2016 # for the inner shells
    in_root "$1" sh -c 'mkdir -p /run/systemd/system && ln -s /bin/sh /run/systemd/systemd &&
        exec /run/systemd/systemd -c "\"\$@\"; exit" sh "$@"' sh "${@:2}"
}

# clone MACHINE NEW_MACHINE
clone() {
    [[ $1 != installed ]] || need_installed
    as_root cp -a --reflink=auto "$WORK/$1" "$WORK/$2"
}

# write_in MACHINE PATH: standard input becomes that file.
write_in() {
    as_root mkdir -p "$(dirname "$WORK/$1$2")"
    as_root tee "$WORK/$1$2" >/dev/null
}

kernel_release() {
    cat "$(kernel_directory "$KERNEL")/release"
}

# The kit is /lab in a guest: the lab's library, the tests, and what they install.
make_kit() {
    local kit=$WORK/kit/lab test
    mkdir -p "$kit"/{source,packages}
    cp -r "$LAB"/{guest,scenarios} "$TESTS/boots" "$TESTS"/guest/*.sh "$TESTS/guest/stage" "$kit"
    for test in "${tests[@]}"; do
        [[ $test != */boots/* ]] || cp "$test" "$kit/boots"
    done
    copy_additions "$WORK/kit" "${additions[@]}"
    cp -r "$PROJECT"/{Makefile,LICENSE-*,docs,packaging,systemd} "$kit/source"
    cp "$BINARY" "$kit/source/nodedescd"
    cp "$DEB" "$kit/packages/first.deb"
    cp "$RPM" "$kit/packages/first.rpm"
    ! grep -q 'packages/next\.' "${tests[@]}" || add_next_packages "$kit/packages"
    HOME=$WORK rpmbuild --quiet -bb --define "_topdir $WORK/rpmbuild" "$TESTS/debian-files.spec"
    cp "$WORK"/rpmbuild/RPMS/*/*.rpm "$kit/packages/debian-files.rpm"
    printf 'LAB_KERNEL=%q\nSCENARIOS=%q\n' "${KERNEL%-*}" "${SCENARIOS:-}" >"$kit/environment"
}

# add_next_packages DIRECTORY: the same program as release 2, to upgrade to. All machines of a processor share them.
add_next_packages() {
    local built
    built=$top/next-$(architecture_of "$KERNEL")
    [[ -d $built ]] || "$PROJECT/packaging/build" "$BINARY" "$built" 2
    cp "$built"/*.deb "$1/next.deb"
    cp "$built"/*.rpm "$1/next.rpm"
}

# An initramfs gets the kit, with bash, OpenSM and the like, in an archive of its own after the image under test.
make_early_kit() {
    local kit=$WORK/kit/lab
    mkdir -p "$WORK/early/lab/tools"
    (cd "$WORK/early/lab/tools" && cpio --quiet -id <"$(guest_directory "$(system_of "$KERNEL")")/programs.cpio")
    cp -r "$kit"/{guest,boots,environment,stage,*.sh} "$WORK/early/lab"
    install -D "$TESTS/guest/lasting-opensm" "$WORK/early/lab/bin/opensm"
    archive "$WORK/early" >"$WORK/early.cpio"
}

# Debian's kernel, cut down to what a guest loads, so that images are quick to build.
add_kernel() {
    local kernel release modules files=$WORK/kernel
    kernel=$(kernel_directory "$KERNEL")
    release=$(kernel_release)
    modules=$files/usr/lib/modules/$release
    mkdir -p "$modules/kernel" "$files/boot"
    cp "$(kernel_file "$kernel" config)" "$files/boot/config-$release"
    cp "$(kernel_file "$kernel" vmlinuz)" "$files/boot/vmlinuz-$release"
    find "$kernel/packages" -path "*/modules/$release/modules.*" -exec cp -t "$modules" {} +
    cp "$(module_directory "$KERNEL")"/*.ko "$modules/kernel"
    # shellcheck disable=SC2086 # a list of names
    copy_modules "$kernel" "$modules/kernel" "${KERNEL_MODULES[@]}" $EXTRA_MODULES
    depmod -b "$files/usr" "$release"
    as_root cp -r "$files/." "$WORK/stock"
}

add_packages() {
    local directory
    # shellcheck disable=SC2086 # a list of names
    directory=$(additions_directory "$(system_of "$KERNEL")" $EXTRA_PACKAGES)
    as_root cp -r "$directory" "$WORK/stock/additions"
    in_root stock sh -c 'apt-get -qq --no-install-recommends install /additions/*.deb && rm -r /additions'
}

make_stock() {
    local units=$WORK/stock/etc/systemd/system unit
    as_root mkdir "$WORK/stock"
    as_root tar -C "$WORK/stock" --numeric-owner -xf "$(root_directory "$(system_of "$KERNEL")")/root.tar"
    [[ -z $EXTRA_PACKAGES ]] || add_packages
    add_kernel
    as_root cp -r "$TESTS/guest/files/." "$WORK/kit/." "$WORK/stock"
    as_root mkdir -p "$units/multi-user.target.wants"
    as_root ln -s ../lab.service "$units/multi-user.target.wants"
    for unit in "${MASKED_UNITS[@]}"; do
        as_root ln -sf /dev/null "$units/$unit"
    done
    is_foreign || echo buildhost | write_in stock /etc/hostname
}

make_stock_image() {
    in_root stock update-initramfs -c -k "$(kernel_release)"
    cp "$WORK/stock/boot/initrd.img-$(kernel_release)" "$WORK/stock.image"
}

# The whole root is the image, as on a diskless node.
make_diskless_image() {
    as_root install "$TESTS/diskless-init" "$WORK/stock/init"
    as_root bash -c "$(declare -f archive); archive '$WORK/stock'" >"$WORK/stock.image"
}

make_machines() {
    "$LAB/setup" "$KERNEL"
    root_directory "$(system_of "$KERNEL")" >/dev/null
    quietly make_kit
    quietly make_stock
    if is_foreign; then
        quietly make_diskless_image
    else
        quietly make_early_kit
        quietly make_stock_image
    fi
}

make_installed() {
    clone stock installed
    printf '[Service]\nEnvironment="RDMA_NDD_ND_FORMAT=%%%%h rack7-%%%%d"\n' |
        write_in installed /etc/systemd/system/rdma-ndd.service.d/format.conf
    in_root installed dpkg -i /lab/packages/first.deb
    in_root installed update-initramfs -u
    cp "$WORK/installed/boot/initrd.img-$(kernel_release)" "$WORK/initramfs-tools.image"
}

# It is made by the first test that clones or boots it.
need_installed() {
    (
        flock 9
        [[ -e $WORK/initramfs-tools.image ]] || quietly make_installed
    ) 9>"$WORK/installed.lock"
}

# make_disk MACHINE: like a cluster's shared root, it has no hostname.
make_disk() {
    as_root mke2fs -q -t ext4 -O ^has_journal -d "$WORK/$1" "$WORK/$1.disk" 4G
    as_root debugfs -w -R 'rm /etc/hostname' "$WORK/$1.disk"
    as_root chmod 644 "$WORK/$1.disk"
}

# need_disk MACHINE: each is made by the first test that boots it.
need_disk() {
    (
        flock 9
        [[ -e $WORK/$1.disk ]] || quietly make_disk "$1"
    ) 9>"$WORK/$1.disk.lock"
}

# need_image IMAGE: each of dracut's is made by the first test that boots it.
need_image() {
    local options=()
    [[ $1 != dracut-without-systemd ]] || options=(--omit 'systemd systemd-initrd dracut-systemd')
    (
        flock 9
        [[ ! -e $WORK/$1.image ]] || exit 0
        need_disk installed
        in_root installed dracut --quiet "${options[@]}" "/tmp/$1.image" "$(kernel_release)"
        as_root cat "$WORK/installed/tmp/$1.image" | cat >"$WORK/$1.image"
    ) 9>"$WORK/$1.lock"
}

# header TEST NAME: the value of a line such as "# image: dracut".
header() {
    sed -n "s/^# $2: *//p" "$1"
}

# kernel_arguments ARGUMENT...: before 5.19 the kernel takes a hostname only as it takes any other sysctl.
# systemd is told too, or it would prefer the build host's, which Debian 11's dracut puts into its image.
kernel_arguments() {
    if [[ $KERNEL == 5.10 ]]; then
        sed -E 's/ hostname=([^ ]+)/ sysctl.kernel.hostname=\1 systemd.hostname=\1/' <<<" $*"
    else
        echo "$*"
    fi
}

# boot TEST DIRECTORY [KERNEL_ARGUMENTS]: prints what the test does, and fails if it does.
# The root is that of `installed`, unless a machine has the image's name.
boot() {
    local image machine=installed seconds path text disk=()
    image=$(header "$1" image)
    seconds=$(header "$1" timeout)
    [[ ! -d $WORK/$image && ! -e $WORK/$image.disk ]] || machine=$image
    cd "$2" || return
    if is_foreign; then
        [[ $image == stock ]] || die "on $KERNEL the only image is stock"
    else
        [[ $machine != installed ]] || need_installed
        need_disk "$machine"
        need_image "$image"
        disk=(-drive "file=$WORK/$machine.disk,format=raw,if=virtio,snapshot=on")
    fi
    cp "$WORK/$image.image" initramfs
    truncate --size %4 initramfs
    is_foreign || cat "$WORK/early.cpio" >>initramfs
    # Each "# image-file: PATH TEXT" adds a file to the image, as another hook might.
    rm -rf added
    mkdir added
    header "$1" image-file | while read -r path text; do
        mkdir -p "added${path%/*}"
        echo "$text" >"added$path"
    done
    archive added >>initramfs
    truncate --size 0 console output status
    # The network is QEMU's own, closed off from the host, and is there for its DHCP server.
    boot_guest "$KERNEL" "${seconds:-900}" console \
        "$ROOT_ARGUMENTS lab.test=$(basename "$1" .sh) $(kernel_arguments "$(header "$1" arguments)" "${3:-}")" \
        -initrd initramfs -m 1024 "${disk[@]}" \
        -netdev user,id=net,restrict=on,hostname=node07 -device virtio-net-pci,netdev=net,romfile= \
        -serial file:output -serial file:status || echo "QEMU exited $? (124 means that the guest hung)"
    rm initramfs
    tr -d '\r' <output
    [[ $(<status) == passed* ]] || { echo "--- console"; tail -n 40 console; return 1; }
}
