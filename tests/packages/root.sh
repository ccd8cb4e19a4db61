# The Debian roots that the packages are tried on, before any of them is installed. Each is built once, and cached.

# What the tests need to run. Without busybox, initramfs-tools has only klibc's few commands, which is the harder case.
ROOT_PACKAGES=(infiniband-diags iproute2 jq kmod opensm procps rdma-core systemd-sysv udev)
NATIVE_ROOT_PACKAGES=(dbus dracut-core initramfs-tools make rpm strace zstd)

# root_directory SYSTEM: root.tar holds the root.
root_directory() {
    if [[ $1 == "$(native_system "$1")" ]]; then
        cached "root-$1" "${ROOT_PACKAGES[*]} ${NATIVE_ROOT_PACKAGES[*]}" build_root "$1"
    else
        cached "root-$1" "${ROOT_PACKAGES[*]}" build_foreign_root "$1"
    fi
}

build_root() {
    local apt options=()
    apt=$(apt_directory "$1")
    echo "packages: making a root of $1 in $LAB_CACHE"
    # Debian 11's installer merges /usr, and its packages do not.
    [[ $1 != debian11 ]] || options=(--setup-hook="cd \"\$1\" && $(declare -f merge_usr) && merge_usr")
    # The host's apt settings say how to reach its mirror.
    apt-config dump Acquire::http Acquire::https Acquire::Check-Valid-Until Acquire::Check-Date >apt.conf
    as_root mmdebstrap --quiet --mode=root --variant=apt --include="${ROOT_PACKAGES[*]} ${NATIVE_ROOT_PACKAGES[*]}" \
        --aptopt="$PWD/apt.conf" --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/locale/*' \
        "${options[@]}" "$(codename_of "$1")" - "$(grep -v -e -backports "$apt/sources.list")" >root.tar
    rm apt.conf
}

merge_usr() {
    mkdir -p usr/bin usr/sbin usr/lib usr/lib64
    ln -s usr/bin usr/sbin usr/lib usr/lib64 .
}

# The host cannot run this root's programs, so its packages are unpacked and recorded, but their scripts never run.
build_foreign_root() {
    local archive list
    echo "packages: making a root of $1 in $LAB_CACHE"
    download_for "$1" /dev/null '?essential' "${ROOT_PACKAGES[@]}" mawk usr-is-merged
    mkdir -p root/var/lib/dpkg/{info,updates}
    (cd root && merge_usr)
    for archive in *.deb; do
        # shellcheck disable=SC2016 # dpkg's own notation
        list=$(dpkg-deb --show --showformat 'root/var/lib/dpkg/info/${Package}.list' "$archive")
        dpkg-deb --fsys-tarfile "$archive" | tar -C root --keep-directory-symlink -xv |
            sed -E 's#^\./$#/.#; s#^\.##; s#/$##' >"$list"
        dpkg-deb --field "$archive" | sed '/^Multi-Arch: same/d'
        printf 'Status: install ok installed\n\n'
        rm "$archive"
    done >root/var/lib/dpkg/status
    # What the guest needs of those scripts' work.
    cp root/usr/share/base-passwd/passwd.master root/etc/passwd
    cp root/usr/share/base-passwd/group.master root/etc/group
    touch root/etc/machine-id
    ln -s mawk root/usr/bin/awk
    rm -r root/usr/share/{doc,locale,man}/*
    tar -C root --owner 0 --group 0 -cf root.tar .
    rm -r root
}

# download_for SYSTEM STATUS_FILE PACKAGE...: those, and all that they need beyond what the file lists.
download_for() {
    apt_of "$1" apt-get -qq -o Dir::State::status="$2" -o Dir::Cache::archives="$PWD" -o Dir::Cache::pkgcache= \
        -o Debug::NoLocking=true --download-only --no-install-recommends install "${@:3}"
}

# additions_directory SYSTEM PACKAGE...: the .deb files that add those packages to the system's root.
additions_directory() {
    local root
    root=$(root_directory "$1") || return
    cached "additions-$1" "${root##*/} ${*:2}" download_additions "$root" "$@"
}

download_additions() {
    tar -xOf "$1/root.tar" ./var/lib/dpkg/status >status
    download_for "$2" "$PWD/status" "${@:3}"
}
