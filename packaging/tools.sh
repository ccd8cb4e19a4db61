# shellcheck shell=bash
# Getting the tools that building and testing the packages need.

# need_packages PACKAGE...: installs those that are missing, on Debian and its kin.
need_packages() {
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    if ! command -v dpkg-query >/dev/null; then
        echo "packages: this needs Debian or one of its kin; elsewhere, use \`make install\`" >&2
        return 1
    fi
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    echo "packages: installing ${missing[*]}" >&2
    "${apt[@]}" install --no-install-recommends "${missing[@]}" >/dev/null 2>&1 && return
    # The package lists may be missing or old.
    "${apt[@]}" update >&2
    "${apt[@]}" install --no-install-recommends "${missing[@]}" >/dev/null
}
