# The lab's kernels, the Debian system that each belongs to, and packages from any of those systems.
# Each system has package lists of its own in the cache, so the host's release does not matter.

# A kernel's system, and the package that depends on its newest headers.
declare -A KERNEL_TABLE=(
    [5.10]='debian11 linux-headers-amd64'
    [6.1]='debian12 linux-headers-amd64'
    [6.12]='debian12 linux-headers-6.12-amd64'
    [6.12-debian13]='debian13 linux-headers-amd64'
    [newest]='debian13 linux-headers-amd64/trixie-backports'
    [6.12-arm64]='debian12-arm64 linux-headers-6.12-arm64'
)
declare -A CODENAMES=([debian11]=bullseye [debian12]=bookworm [debian13]=trixie)
DEFAULT_SYSTEM=debian12
# shellcheck disable=SC2034 # for the scripts that source this file
LAB_KERNELS=(6.1 6.12)

# check_kernel KERNEL
check_kernel() {
    [[ -n $1 && -v KERNEL_TABLE[$1] ]] ||
        die "no kernel '$1'; the lab has $(printf '%s\n' "${!KERNEL_TABLE[@]}" | sort -V | xargs)"
}

# system_of KERNEL
system_of() {
    echo "${KERNEL_TABLE[$1]% *}"
}

# architecture_of SYSTEM|KERNEL
architecture_of() {
    if [[ $1 == *-arm64 ]]; then echo arm64; else echo amd64; fi
}

# processor_of SYSTEM|KERNEL: the architecture, as compilers and QEMU call it.
processor_of() {
    if [[ $1 == *-arm64 ]]; then echo aarch64; else echo x86_64; fi
}

# native_system SYSTEM: the same release, with programs that the host can run.
native_system() {
    echo "${1%-arm64}"
}

codename_of() {
    echo "${CODENAMES[$(native_system "$1")]}"
}

# host_mirror LABEL: where the host's own apt gets Debian, or Debian-Security.
host_mirror() {
    # shellcheck disable=SC2016 # apt's own notation
    apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' "Label: $1" | sort -u | grep -m 1 .
}

# apt_sources SYSTEM
apt_sources() {
    local deb='deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg target=Packages]' codename mirror
    codename=$(codename_of "$1")
    mirror=$(with_package_lists host_mirror Debian) || die "the host's apt has no Debian mirror"
    echo "$deb $mirror $codename main"
    [[ $1 != debian13 ]] || echo "$deb $mirror $codename-backports main"
    if mirror=$(host_mirror Debian-Security); then
        echo "$deb $mirror $codename-security main"
    fi
}

# apt_settings SYSTEM DIRECTORY: the host's settings still say how to reach the mirror, and nothing else.
apt_settings() {
    cat <<END
#clear APT::Architectures;
#clear APT::Default-Release;
#clear APT::Update;
APT::Architecture "$(architecture_of "$1")";
APT::Sandbox::User "$(id -un)";
Dir::Cache "$2" { pkgcache "pkgcache.bin"; srcpkgcache ""; };
Dir::State "$2" { status "/dev/null"; };
Dir::Etc { sourcelist "$2/sources.list"; sourceparts "/dev/null"; };
Dir::Etc { preferences "/dev/null"; preferencesparts "/dev/null"; };
END
}

# apt_directory SYSTEM: its apt.conf and sources.list. Unlike the rest of the cache it is refreshed,
# since a mirror drops the files that old lists name.
apt_directory() {
    local directory=$LAB_CACHE/apt-$1
    mkdir -p "$directory/lists/partial"
    (
        flock 9
        [[ -z $(find "$directory" -maxdepth 1 -name updated -mmin -180) ]] || exit 0
        apt_settings "$1" "$directory" >"$directory/apt.conf"
        apt_sources "$1" >"$directory/sources.list"
        apt-get -c "$directory/apt.conf" -qq --error-on=any update >&2 && touch "$directory/updated"
    ) 9>"$directory.lock" || die "cannot get the package lists of $1"
    echo "$directory"
}

# apt_of SYSTEM apt-get|apt-cache ARGUMENT...
apt_of() {
    local directory
    directory=$(apt_directory "$1") || return
    "$2" -c "$directory/apt.conf" "${@:3}"
}

# dependencies SYSTEM PATTERN PACKAGE...: prints the direct dependencies that match, and fails if there are none.
dependencies() {
    apt_of "$1" apt-cache depends --important "${@:3}" | awk '/Depends: [^<]/ { print $2 }' | sort -u | grep -E "$2"
}

# libraries SYSTEM PACKAGE...: prints the packages of all the libraries that those need.
libraries() {
    local direct
    direct=$(dependencies "$1" '^z?lib' "${@:2}") || return
    echo "$direct"
    # shellcheck disable=SC2086 # a list of package names
    dependencies "$1" '^z?lib' --recurse $direct
}

# unpack_from SYSTEM DIRECTORY PACKAGE...
unpack_from() {
    local archive
    apt_of "$1" apt-get -qq download "${@:3}"
    for archive in *.deb; do
        dpkg-deb -x "$archive" "$2"
        rm "$archive"
    done
}

# unpack DIRECTORY PACKAGE...
unpack() {
    unpack_from "$DEFAULT_SYSTEM" "$@"
}
