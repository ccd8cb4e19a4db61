# The Debian root that the packages are tried on, before any of them is installed. It is built once, and cached.

# Without busybox, initramfs-tools has only klibc's few commands, which is the harder case.
ROOT_PACKAGES=(
    dbus dracut-core infiniband-diags initramfs-tools iproute2 jq kmod make opensm procps rdma-core rpm strace
    systemd-sysv udev zstd
)

# root_directory: root.tar holds the root.
root_directory() {
    cached debian-root "${ROOT_PACKAGES[*]}" build_root
}

debian_mirror() {
    # shellcheck disable=SC2016 # apt's own notation
    apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Codename: bookworm' | sort -u | grep -m 1 .
}

build_root() {
    local mirror
    mirror=$(with_package_lists debian_mirror)
    echo "packages: making a Debian 12 root in $LAB_CACHE"
    # The host's apt settings say how to reach its mirror.
    apt-config dump Acquire::http Acquire::https Acquire::Check-Valid-Until Acquire::Check-Date >apt.conf
    as_root mmdebstrap --quiet --mode=root --variant=apt --include="${ROOT_PACKAGES[*]}" --aptopt="$PWD/apt.conf" \
        --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/locale/*' \
        bookworm - "deb $mirror bookworm main" >root.tar
    rm apt.conf
}
