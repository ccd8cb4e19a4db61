# What the lab keeps in its cache: Debian's packages, unpacked and never installed, and what is built from them.
# Each *_directory function prints a path, after building what belongs there if that is missing.

GUEST_PACKAGES=(bash busybox-static infiniband-diags iproute2 jq kmod opensm rdma-core strace udev util-linux)
GUEST_PROGRAMS=(
    bash devlink iblinkinfo ibnetdiscover ibstat ip jq kmod opensm rdma rdma-ndd saquery setpriv sminfo smpquery
    strace udevadm
)
GUEST_MODULES=(ib_core ib_umad ib_uverbs rdma_rxe udp_tunnel ip6_udp_tunnel crc32_generic dummy)

# cached NAME INPUTS BUILDER [ARGUMENT...]
# Runs BUILDER in an empty directory, once for each text of INPUTS and of BUILDER itself, and prints the directory.
# A finished directory never changes, so any number of checkouts can share one cache at the same time.
cached() {
    local name=$1 inputs=$2 key directory
    shift 2
    key=$({ echo "$inputs"; declare -f "$1"; } | sha256sum)
    directory=$LAB_CACHE/$name-${key:0:12}
    if [[ ! -d $directory ]]; then
        mkdir -p "$LAB_CACHE"
        (
            flock 9
            [[ ! -d $directory ]] || exit 0
            rm -rf "$directory.partial"
            mkdir "$directory.partial"
            # In the background, because bash ignores `set -e` in whatever a condition waits for directly.
            (set -e -o pipefail; cd "$directory.partial"; "$@") >&2 &
            wait $! && mv "$directory.partial" "$directory"
        ) 9>"$directory.lock"
        [[ -d $directory ]] || die "cannot build $name"
    fi
    echo "$directory"
}

# dependencies PATTERN PACKAGE...: prints the direct dependencies that match, and fails if there are none.
dependencies() {
    local pattern=$1
    shift
    apt-cache depends --important "$@" | awk '/Depends: [^<]/ { print $2 }' | sort -u | grep -E "$pattern"
}

# unpack DIRECTORY PACKAGE...
unpack() {
    local directory=$1 archive
    shift
    with_package_lists apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$@"
    for archive in *.deb; do
        dpkg-deb -x "$archive" "$directory"
        rm "$archive"
    done
}

# archive DIRECTORY: prints it as an initramfs. The kernel takes several, one after the other.
archive() {
    (cd "$1" && find . -mindepth 1 | cpio --quiet -o -H newc -R 0:0)
}

# with_libraries_of ROOT LOADER_ARGUMENT...: runs an unpacked program with the unpacked libraries.
with_libraries_of() {
    local root=$1
    shift
    "$root/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2" \
        --library-path "$root/lib/x86_64-linux-gnu:$root/usr/lib/x86_64-linux-gnu" "$@"
}

# guest_directory: packages/ holds the unpacked programs, and programs.cpio the ones that a guest gets.
guest_directory() {
    cached guest "${GUEST_PACKAGES[*]} ${GUEST_PROGRAMS[*]}" build_guest
}

build_guest() {
    local direct libraries program path applet
    echo "lab: unpacking ${GUEST_PACKAGES[*]} and their libraries into $LAB_CACHE"
    direct=$(with_package_lists dependencies '^z?lib' "${GUEST_PACKAGES[@]}")
    # shellcheck disable=SC2086 # lists of package names
    libraries=$(dependencies '^z?lib' --recurse $direct)
    # shellcheck disable=SC2086
    unpack packages "${GUEST_PACKAGES[@]}" $direct $libraries

    mkdir -p root/{usr/bin,usr/lib,dev,etc,proc,run,sys,tmp,var/log}
    ln -s usr/bin root/bin
    ln -s usr/bin root/sbin
    ln -s bin root/usr/sbin
    ln -s usr/lib root/lib
    ln -s usr/lib root/lib64
    ln -s ../run root/var/run
    # glibc loads libgcc_s by itself, when OpenSM cancels a thread.
    cp packages/lib/x86_64-linux-gnu/{ld-linux-x86-64.so.2,libgcc_s.so.1} root/usr/lib
    for program in busybox "${GUEST_PROGRAMS[@]}"; do
        path=$(PATH=$(printf '%s:' "$PWD"/packages/{,usr/}{bin,sbin}) type -P "$program")
        cp "$path" root/usr/bin
        [[ $program == busybox ]] ||
            with_libraries_of packages --list "$path" | awk '$3 ~ /^packages/ { print $3 }' | xargs cp -t root/usr/lib
    done
    for applet in insmod lsmod modprobe rmmod; do
        ln -s kmod "root/usr/bin/$applet"
    done
    ln -s udevadm root/usr/bin/systemd-udevd
    for applet in $(root/usr/bin/busybox --list); do
        [[ -e root/usr/bin/$applet ]] || ln -s busybox "root/usr/bin/$applet"
    done
    archive root >programs.cpio
    rm -r root
}

# kernel_directory KERNEL: packages/ holds the unpacked image, modules and headers, release what `uname -r`
# says, and vmlinux the image decompressed, which spares each emulated boot a second or two.
kernel_directory() {
    cached "kernel-$1" "" build_kernel "$1"
}

build_kernel() {
    local flavour=$1-amd64 headers support release image sectors offset length decompress=zstd
    [[ $1 != 6.1 ]] || flavour=amd64 decompress=xz
    headers=$(with_package_lists dependencies '^linux-headers' "linux-headers-$flavour")
    support=$(dependencies '^linux-(headers|kbuild)' "$headers")
    release=${headers#linux-headers-}
    echo "lab: unpacking Linux $release and its headers into $LAB_CACHE"
    # shellcheck disable=SC2086 # a list of package names
    unpack packages "linux-image-$release" "$headers" $support
    echo "$release" >release

    # The offsets are those of the x86 boot protocol. The payload ends with four bytes of its own size.
    image=packages/boot/vmlinuz-$release
    sectors=$(od -An -tu1 -j 0x1f1 -N 1 "$image")
    read -r offset length < <(od -An -tu4 -j 0x248 -N 8 "$image")
    dd if="$image" iflag=skip_bytes,count_bytes skip=$(((sectors + 1) * 512 + offset)) count=$((length - 4)) \
        bs=1M status=none | "$decompress" -d >vmlinux
}

# module_directory KERNEL: iblab.ko and iblab_ib.ko, and modules.cpio with those and the kernel's RDMA modules.
module_directory() {
    local kernel guest sources
    kernel=$(kernel_directory "$1") || return
    guest=$(guest_directory) || return
    sources=$(cd "$LAB/module" && sha256sum Kbuild ./*.h ./*/*.[ch])
    cached "module-$1" "${kernel##*/} ${GUEST_MODULES[*]} $sources" build_module "$kernel" "$guest"
}

build_module() {
    local kernel=$1 guest=$2 release headers modules name
    release=$(<"$kernel/release")
    headers=$kernel/packages/usr/src/linux-headers-$release
    modules=root/usr/lib/modules/$release
    echo "lab: building the virtual cards for Linux $release"
    cp -r "$LAB/module" source
    MAKEFLAGS='' make -s -j "$(nproc)" -C "${headers%-amd64}-common" O="$headers" M="$PWD/source" \
        CONFIG_DEBUG_INFO_BTF_MODULES= modules
    strip --strip-debug source/*.ko
    mv source/*.ko .

    mkdir -p "$modules"
    cp ./*.ko "$modules"
    for name in "${GUEST_MODULES[@]}"; do
        find "$kernel/packages" -path "*/modules/*/$name.ko*" -exec cp -t "$modules" {} +
    done
    find "$modules" -name '*.xz' -exec xz -d {} +
    touch "$modules"/modules.{order,builtin,builtin.modinfo}
    with_libraries_of "$guest/packages" --argv0 depmod "$guest/packages/bin/kmod" -b root/usr "$release"
    archive root >modules.cpio
    rm -r root source
}
