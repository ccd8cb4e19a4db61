# shellcheck shell=bash
# Getting the tools that the packages and the lab need, on Debian and its kin.

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# with_package_lists COMMAND...: runs an apt command, and again after an update if the lists were missing or old.
with_package_lists() {
    "$@" 2>/dev/null && return
    echo "updating the package lists" >&2
    as_root apt-get -qq update >&2
    "$@"
}

# need_packages PACKAGE...: installs those that are missing, and says what that changes.
need_packages() {
    local package missing=() log
    if ! command -v dpkg-query >/dev/null; then
        echo "this needs Debian or one of its kin, for its packages $*" >&2
        return 1
    fi
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "installing ${missing[*]}" >&2
    log=$(with_package_lists as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends "${missing[@]}") || return
    sed -n 's/^Removing \(.*\) \.\.\.\r\?$/apt removed \1, which conflicts with those/p' <<<"$log" >&2
}
