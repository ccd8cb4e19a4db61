# The machines that the tests use, made from the cached root on each run, and how one is booted.
# `stock` has rdma-core alone. `installed` has the .deb too, and a site's drop-in for the format.

KERNEL=6.1
# A root that cannot be mounted ends the guest, where it would wait in a shell.
ROOT_ARGUMENTS='root=/dev/vda rw rootfstype=ext4 fsck.mode=skip rd.shell=0 rd.emergency=reboot'
KERNEL_MODULES=(
    ib_core ib_umad ib_uverbs rdma_rxe udp_tunnel ip6_udp_tunnel crc32_generic dummy
    ext4 jbd2 mbcache crc16 crc32c_generic
    virtio virtio_ring virtio_pci virtio_pci_legacy_dev virtio_pci_modern_dev
    virtio_blk virtio_net net_failover failover
)

# in_root MACHINE COMMAND...
in_root() {
    as_root "$TESTS/in-root" "$WORK/$1" "${@:2}"
}

# clone MACHINE NEW_MACHINE
clone() {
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
    local kit=$WORK/kit/lab
    mkdir -p "$kit"/{source,packages}
    cp -r "$LAB"/{guest,scenarios} "$TESTS/boots" "$TESTS"/guest/*.sh "$TESTS/guest/stage" "$kit"
    cp -r "$PROJECT"/{Makefile,LICENSE-*,packaging,systemd} "$kit/source"
    cp "$BINARY" "$kit/source/nodedescd"
    cp "$DEB" "$kit/packages/first.deb"
    cp "$RPM" "$kit/packages/first.rpm"
    "$PROJECT/packaging/build" "$BINARY" "$WORK/next" 2
    cp "$WORK"/next/*.deb "$kit/packages/next.deb"
    cp "$WORK"/next/*.rpm "$kit/packages/next.rpm"
    HOME=$WORK rpmbuild --quiet -bb --define "_topdir $WORK/rpmbuild" "$TESTS/debian-files.spec"
    cp "$WORK"/rpmbuild/RPMS/*/*.rpm "$kit/packages/debian-files.rpm"
    printf 'LAB_KERNEL=%q\nSCENARIOS=%q\n' "$KERNEL" "${SCENARIOS:-}" >"$kit/environment"

    # An initramfs gets the kit, with bash, OpenSM and the like, in an archive of its own after the image under test.
    mkdir -p "$WORK/early/lab/tools"
    (cd "$WORK/early/lab/tools" && cpio --quiet -id <"$(guest_directory)/programs.cpio")
    cp -r "$kit"/{guest,boots,environment,stage,*.sh} "$WORK/early/lab"
    install -D "$TESTS/guest/lasting-opensm" "$WORK/early/lab/bin/opensm"
    archive "$WORK/early" >"$WORK/early.cpio"
}

# Debian's kernel, cut down to what a guest loads, so that images are quick to build.
add_kernel() {
    local kernel release modules name files=$WORK/kernel
    kernel=$(kernel_directory "$KERNEL")
    release=$(kernel_release)
    modules=$files/usr/lib/modules/$release
    mkdir -p "$modules/kernel" "$files/boot"
    cp "$kernel/packages/boot"/{config,vmlinuz}-"$release" "$files/boot"
    find "$kernel/packages" -path "*/modules/$release/modules.*" -exec cp -t "$modules" {} +
    cp "$(module_directory "$KERNEL")"/*.ko "$modules/kernel"
    for name in "${KERNEL_MODULES[@]}"; do
        find "$kernel/packages" -path "*/modules/*/$name.ko*" -exec cp -t "$modules/kernel" {} +
    done
    find "$modules" -name '*.xz' -exec xz -d {} +
    as_root cp -r "$files/." "$WORK/stock"
    in_root stock depmod "$release"
}

make_stock() {
    as_root mkdir "$WORK/stock"
    as_root tar -C "$WORK/stock" --numeric-owner -xf "$(root_directory)/root.tar"
    add_kernel
    as_root cp -r "$TESTS/guest/files/." "$WORK/kit/." "$WORK/stock"
    echo buildhost | write_in stock /etc/hostname
    in_root stock systemctl --quiet enable lab.service
    # They would only take an emulated processor's time; the lab starts its own SMs.
    in_root stock systemctl --quiet mask opensm.service iwpmd.service getty.target systemd-logind.service \
        timers.target e2scrub_reap.service ldconfig.service systemd-hwdb-update.service
    in_root stock update-initramfs -c -k "$(kernel_release)"
    cp "$WORK/stock/boot/initrd.img-$(kernel_release)" "$WORK/stock.image"
}

make_installed() {
    clone stock installed
    printf '[Service]\nEnvironment="RDMA_NDD_ND_FORMAT=%%%%h rack7-%%%%d"\n' |
        write_in installed /etc/systemd/system/rdma-ndd.service.d/format.conf
    # The package's trigger rebuilds the image.
    in_root installed dpkg -i /lab/packages/first.deb
    cp "$WORK/installed/boot/initrd.img-$(kernel_release)" "$WORK/initramfs-tools.image"
}

# make_disk MACHINE: like a cluster's shared root, it has no hostname.
make_disk() {
    as_root mke2fs -q -t ext4 -O ^has_journal -d "$WORK/$1" "$WORK/$1.disk" 1G
    as_root debugfs -w -R 'rm /etc/hostname' "$WORK/$1.disk"
    as_root chmod 644 "$WORK/$1.disk"
}

# need_image IMAGE: each of dracut's is made by the first test that boots it.
need_image() {
    local options=()
    [[ $1 != dracut-without-systemd ]] || options=(--omit 'systemd systemd-initrd dracut-systemd')
    (
        flock 9
        [[ ! -e $WORK/$1.image ]] || exit 0
        in_root installed dracut --quiet "${options[@]}" "/tmp/$1.image" "$(kernel_release)"
        as_root cat "$WORK/installed/tmp/$1.image" | cat >"$WORK/$1.image"
    ) 9>"$WORK/$1.lock"
}

# header TEST NAME: the value of a line such as "# image: dracut".
header() {
    sed -n "s/^# $2: *//p" "$1"
}

# boot TEST DIRECTORY: prints what the test does, and fails if it does.
boot() {
    local image machine=installed seconds path text
    image=$(header "$1" image)
    seconds=$(header "$1" timeout)
    [[ $image != stock ]] || machine=stock
    need_image "$image"
    cd "$2" || return
    cp "$WORK/$image.image" initramfs
    truncate --size %4 initramfs
    cat "$WORK/early.cpio" >>initramfs
    # Each "# image-file: PATH TEXT" adds a file to the image, as another hook might.
    mkdir added
    header "$1" image-file | while read -r path text; do
        mkdir -p "added${path%/*}"
        echo "$text" >"added$path"
    done
    archive added >>initramfs
    touch console output status
    # The network is QEMU's own, closed off from the host, and is there for its DHCP server.
    boot_guest "$KERNEL" "${seconds:-900}" console \
        "$ROOT_ARGUMENTS lab.test=$(basename "$1" .sh) $(header "$1" arguments)" \
        -initrd initramfs -m 1024 -drive "file=$WORK/$machine.disk,format=raw,if=virtio,snapshot=on" \
        -netdev user,id=net,restrict=on,hostname=node07 -device virtio-net-pci,netdev=net,romfile= \
        -serial file:output -serial file:status || echo "QEMU exited $? (124 means that the guest hung)"
    rm initramfs
    tr -d '\r' <output
    [[ $(<status) == passed* ]] || { echo "--- console"; tail -n 40 console; return 1; }
}
