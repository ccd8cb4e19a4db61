# What the lab keeps in its cache: Debian's packages, unpacked and never installed, and what is built from them.
# Each *_directory function prints a path, after building what belongs there if that is missing.

GUEST_PACKAGES=(bash busybox-static infiniband-diags iproute2 jq kmod opensm rdma-core socat strace udev util-linux)
GUEST_PROGRAMS=(
    bash devlink iblinkinfo ibnetdiscover ibstat ip jq kmod nsenter opensm rdma rdma-ndd saquery setpriv sminfo
    smpquery socat strace udevadm unshare
)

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

# archive DIRECTORY: prints it as an initramfs. The kernel takes several, one after the other.
archive() {
    (cd "$1" && find . -mindepth 1 | cpio --quiet -o -H newc -R 0:0)
}

# library_path ROOT: where the libraries of unpacked packages are.
library_path() {
    local IFS=: directories=("$1"/{,usr/}lib/*-linux-gnu{,/systemd})
    echo "${directories[*]}"
}

# find_library ROOT PATTERN
find_library() {
    find "$1" -path "*/lib/*-linux-gnu/*" -name "$2" | grep -m 1 . || die "$1 has no $2"
}

# find_program ROOT NAME
find_program() {
    PATH=$(printf '%s:' "$1"/{,usr/}{bin,sbin}) type -P "$2" || die "$1 has no $2"
}

# with_libraries_of ROOT LOADER_ARGUMENT...: runs an unpacked program with the unpacked libraries.
with_libraries_of() {
    "$(find_library "$1" 'ld-linux-*')" --library-path "$(library_path "$1")" "${@:2}"
}

# copy_libraries ROOT FILE DIRECTORY: all that the file needs. It may be for another processor, so it is only read.
copy_libraries() {
    local name
    for name in $(readelf --dynamic "$2" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
        [[ ! -e $3/$name ]] || continue
        cp "$(find_library "$1" "$name")" "$3"
        copy_libraries "$1" "$3/$name" "$3"
    done
}

# guest_directory [SYSTEM]: packages/ holds the unpacked programs, and programs.cpio the ones that a guest gets.
guest_directory() {
    local system=${1:-$DEFAULT_SYSTEM}
    cached "guest-$system" "${GUEST_PACKAGES[*]} ${GUEST_PROGRAMS[*]}" build_guest "$system"
}

build_guest() {
    local system=$1 native=$PWD libraries program applet
    echo "lab: unpacking the guest's programs for $system into $LAB_CACHE"
    libraries=$(libraries "$system" "${GUEST_PACKAGES[@]}")
    # shellcheck disable=SC2086 # a list of package names
    unpack_from "$system" packages "${GUEST_PACKAGES[@]}" $libraries

    mkdir -p root/{usr/bin,usr/lib,dev,etc,proc,run,sys,tmp,var/log}
    ln -s usr/bin root/bin
    ln -s usr/bin root/sbin
    ln -s bin root/usr/sbin
    ln -s usr/lib root/lib
    ln -s usr/lib root/lib64
    ln -s ../run root/var/run
    # glibc loads libgcc_s by itself, when OpenSM cancels a thread.
    cp "$(find_library packages 'ld-linux-*')" "$(find_library packages libgcc_s.so.1)" root/usr/lib
    for program in busybox "${GUEST_PROGRAMS[@]}"; do
        cp "$(find_program "$PWD/packages" "$program")" root/usr/bin
        copy_libraries packages "root/usr/bin/$program" root/usr/lib
    done
    for applet in insmod lsmod modprobe rmmod; do
        ln -s kmod "root/usr/bin/$applet"
    done
    ln -s udevadm root/usr/bin/systemd-udevd
    [[ $system == "$(native_system "$system")" ]] || native=$(guest_directory "$(native_system "$system")")
    for applet in $("$(find_program "$native/packages" busybox)" --list); do
        [[ -e root/usr/bin/$applet ]] || ln -s busybox "root/usr/bin/$applet"
    done
    archive root >programs.cpio
    rm -r root
}
