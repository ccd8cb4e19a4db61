# Debian's kernels in the lab's cache, and the virtual cards built for each.

GUEST_MODULES=(ib_core ib_umad ib_uverbs rdma_rxe crc32_generic dummy)

# kernel_directory KERNEL: packages/ holds the unpacked image, modules and headers, and compiler/ the gcc that built
# them. release is what `uname -r` says, and vmlinux the image decompressed, which spares each boot a second or two.
kernel_directory() {
    cached "kernel-$1" "$LAB_CACHE ${KERNEL_TABLE[$1]}" build_kernel "$1"
}

build_kernel() {
    local system headers release support kbuild
    system=$(system_of "$1")
    headers=$(dependencies "$system" '^linux-headers' "${KERNEL_TABLE[$1]#* }")
    release=${headers#linux-headers-}
    echo "lab: unpacking Linux $release, its headers and its compiler into $LAB_CACHE"
    echo "$release" >release
    # Newer kernels' image packages are empty, and depend on these parts.
    support=$(dependencies "$system" '^linux-(headers|binary|modules|base)-' "$headers" "linux-image-$release")
    # shellcheck disable=SC2086 # a list of package names
    unpack_from "$system" packages "linux-image-$release" "$headers" $support
    kbuild=$(dependencies "$system" '^linux-kbuild' "$headers")
    unpack_from "$(native_system "$system")" packages "$kbuild"
    unpack_compiler "$system" "$kbuild"

    if [[ $(architecture_of "$1") == amd64 ]]; then
        decompress_x86_image "$(kernel_file . vmlinuz)" >vmlinux
    else
        cp "$(kernel_file . vmlinuz)" vmlinux
    fi
}

# kernel_file KERNEL_DIRECTORY vmlinuz|config
kernel_file() {
    local release
    release=$(<"$1/release")
    find "$1/packages" -type f \( -path "*/boot/$2-$release" -o -path "*/modules/$release/$2" \) | grep -m 1 .
}

# The offsets are those of the x86 boot protocol. The payload ends with four bytes of its own size. zstd reads xz too.
decompress_x86_image() {
    local sectors offset length
    sectors=$(od -An -tu1 -j 0x1f1 -N 1 "$1")
    read -r offset length < <(od -An -tu4 -j 0x248 -N 8 "$1")
    dd if="$1" iflag=skip_bytes,count_bytes skip=$(((sectors + 1) * 512 + offset)) count=$((length - 4)) \
        bs=1M status=none | zstd -d
}

# unpack_compiler SYSTEM KBUILD_PACKAGE: the kernel's settings suit its own compiler alone.
unpack_compiler() {
    local native version suffix='' libraries program
    native=$(native_system "$1")
    version=$(sed -n 's/^CONFIG_GCC_VERSION=\([0-9]*\)....$/\1/p' "$(kernel_file . config)")
    [[ $1 == debian1[12] ]] || suffix=-$(processor_of "$1" | tr _ -)-linux-gnu
    libraries=$(libraries "$native" "cpp-$version$suffix" "$2")
    # Before 5.15 the kernel takes stdarg.h from the compiler.
    [[ $1 != debian11 ]] || libraries+=" libgcc-$version-dev"
    # shellcheck disable=SC2086 # a list of package names
    unpack_from "$native" compiler {gcc,cpp}-"$version$suffix" $libraries
    ln -s "usr/bin/$(processor_of "$1")-linux-gnu-gcc-$version" compiler/gcc

    for program in compiler/gcc $(find compiler -name cc1) \
        $(find packages/usr/lib/linux-kbuild-* -type f -executable); do
        if readelf --program-headers "$program" 2>/dev/null | grep INTERP >/dev/null; then
            bind_to_libraries compiler "$PWD/$(realpath --relative-to . "$program")"
        fi
    done
}

# bind_to_libraries ROOT PROGRAM: a script takes its place, and runs it with the unpacked libraries.
bind_to_libraries() {
    local real=${2%/*}/real.${2##*/} loader command name=
    loader=$(find_library "$PWD/$1" 'ld-linux-*')
    # Debian's modpost runs another program, named after itself. Debian 11's can do with the host's libraries.
    # shellcheck disable=SC2016 # for the script
    ! grep -q -e --argv0 "$loader" || name='--argv0 "$0"'
    command="exec '$loader' --library-path '$(library_path "$PWD/$1")' $name '$real' \"\$@\""
    mv "$2" "$real"
    # `cached` renames this directory.
    printf '#!/bin/sh\n%s\n' "${command//"$PWD"/"${PWD%.partial}"}" >"$2"
    chmod +x "$2"
}

# copy_modules KERNEL_DIRECTORY DIRECTORY MODULE...: those that the kernel has, decompressed, with all that they need.
copy_modules() {
    local name file needs
    for name in "${@:3}"; do
        file=$(find "$1/packages" -path '*/modules/*' -name "${name//[-_]/[-_]}.ko*" -print -quit)
        name=$(basename "$file" .xz)
        [[ -n $file && ! -e $2/$name ]] || continue
        xz -dcf "$file" >"$2/$name"
        needs=$(readelf --string-dump .modinfo "$2/$name" | sed -n 's/.* depends=//p')
        # shellcheck disable=SC2086 # a list of names
        copy_modules "$1" "$2" ${needs//,/ }
    done
}

# module_directory KERNEL: iblab.ko and iblab_ib.ko, and modules.cpio with those and the kernel's RDMA modules.
module_directory() {
    local kernel sources
    kernel=$(kernel_directory "$1") || return
    sources=$(cd "$LAB/module" && sha256sum Kbuild ./*.h ./*/*.[ch])
    cached "module-$1" "${kernel##*/} ${GUEST_MODULES[*]} $sources" build_module "$1" "$kernel"
}

build_module() {
    local kernel=$2 release headers modules tools architecture=x86
    release=$(<"$kernel/release")
    headers=$kernel/packages/usr/src/linux-headers-$release
    modules=root/usr/lib/modules/$release
    tools=$(processor_of "$1")-linux-gnu-
    [[ $(architecture_of "$1") == amd64 ]] || architecture=arm64
    echo "lab: building the virtual cards for Linux $release"
    cp -r "$LAB/module" source
    MAKEFLAGS='' make -s -j "$(nproc)" -C "${headers%-*}-common" O="$headers" M="$PWD/source" \
        ARCH="$architecture" CROSS_COMPILE="$tools" CC="$kernel/compiler/gcc -B/usr/${tools%-}/bin" \
        KCFLAGS=-g0 CONFIG_DEBUG_INFO_BTF_MODULES= CONFIG_PAHOLE_VERSION=0 modules
    mv source/*.ko .

    mkdir -p "$modules"
    cp ./*.ko "$modules"
    copy_modules "$kernel" "$modules" "${GUEST_MODULES[@]}"
    touch "$modules"/modules.{order,builtin,builtin.modinfo}
    PATH=$PATH:/usr/sbin depmod -b root/usr "$release"
    archive root >modules.cpio
    rm -r root source
}
