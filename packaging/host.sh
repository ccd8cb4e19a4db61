# shellcheck shell=bash
# What the scripts that build for a release share: the names of architectures, and what kind of host this is.

die() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# As Rust and gcc, dpkg, rpm and uname, OCI, and readelf name each.
ARCHITECTURES='gnu deb rpm oci elf
x86_64 amd64 x86_64 amd64 Advanced Micro Devices X86-64
aarch64 arm64 aarch64 arm64 AArch64
powerpc64le ppc64el ppc64le ppc64le PowerPC64'

# architecture FROM TO NAME: translates between two of those namings, and fails for a name that it does not know.
architecture() {
    local gnu deb rpm oci elf
    # shellcheck disable=SC2034 # they are read by name
    while read -r gnu deb rpm oci elf; do
        [[ ${!1} != "$3" ]] || { echo "${!2}"; return; }
    done <<<"$ARCHITECTURES"
    return 1
}

# architecture_of BINARY NAMING: refuses a binary that no package or image should hold.
architecture_of() {
    local header machine
    header=$(LC_ALL=C readelf --file-header --dynamic "$1" 2>/dev/null) || die "$1 is not a Linux program"
    [[ $header != *NEEDED* ]] || die "$1 is not static; build it with \`make binary\`"
    machine=$(sed -n 's/^ *Machine: *//p' <<<"$header")
    [[ $header == *ELF64*"little endian"* ]] || machine="32-bit or big-endian $machine"
    architecture elf "$2" "$machine" || die "$1 is for $machine, for which there is no package"
}

# is_foreign GNU_ARCHITECTURE
is_foreign() {
    [[ $(architecture gnu rpm "$1" || echo "$1") != "$(uname -m)" ]]
}

# c_compiler GNU_ARCHITECTURE: the one that links for it.
c_compiler() {
    local chosen=CARGO_TARGET_${1^^}_UNKNOWN_LINUX_GNU_LINKER usual=cc
    if is_foreign "$1"; then usual=$1-linux-gnu-gcc; fi
    echo "${!chosen:-$usual}"
}

# static_libc GNU_ARCHITECTURE: the path of libc.a.
static_libc() {
    local path
    path=$("$(c_compiler "$1")" -print-file-name=libc.a 2>/dev/null) && [[ $path == /* ]] && realpath -e "$path"
}

# apt, zypper, dnf or none. A host may have the other family's tools, so ask which of them knows of itself.
package_manager() {
    if dpkg-query --show dpkg &>/dev/null; then
        echo apt
    elif ! rpm --query rpm &>/dev/null; then
        echo none
    elif command -v zypper >/dev/null; then
        echo zypper
    else
        echo dnf
    fi
}

# manifest_value KEY: from the top of Cargo.toml.
manifest_value() {
    sed -n "0,/^$1 = /s/^$1 = \"\\(.*\\)\"/\\1/p" "$(dirname "${BASH_SOURCE[0]}")/../Cargo.toml"
}

source_date() {
    echo "${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}"
}

# debian_package_of_libc GNU_ARCHITECTURE
debian_package_of_libc() {
    local owner
    owner=$(dpkg-query --search "$(static_libc "$1")") && echo "${owner%%: *}"
}

# debian_source_of_libc GNU_ARCHITECTURE: as in "glibc (= 2.36-8)". A cross compiler's copy names it in Built-Using.
debian_source_of_libc() {
    # shellcheck disable=SC2016 # dpkg's own notation
    dpkg-query --show --showformat '${source:Package} (= ${source:Version}), ${Built-Using}' \
        "$(debian_package_of_libc "$1")" | grep -o 'glibc (= [^)]*)'
}
