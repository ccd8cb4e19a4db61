# An rpm host, as nearly as Debian can be one: no dpkg, and an rpm database of its own that holds stand-ins.

# stand_in NAME VERSION [FILE_LINE]: prints the path of an rpm that owns, at most, one file of this host.
stand_in() {
    local file=${3:-}
    file=${file##* }
    printf '%s\n' "Name: $1" "Version: $2" 'Release: 1' 'Summary: A stand-in' 'License: MIT' 'AutoReqProv: no' \
        '%global __os_install_post %{nil}' '%description' \
        '%install' "${file:+install -D /dev/null %{buildroot\}$file}" '%files' "${3:-}" >"$1.spec"
    HOME=$PWD rpmbuild --quiet -bb --define "_topdir $PWD/stand-ins" "$1.spec" >&2
    echo "$PWD"/stand-ins/RPMS/*/"$1-$2"-1.*.rpm
}

# make_rpm_host: in the current directory.
make_rpm_host() {
    local name packages=()
    mkdir -p rpm-host/{bin,home}
    find /usr/bin -mindepth 1 -exec ln -s -t rpm-host/bin {} +
    # Which package managers this host happens to have must not show through.
    rm -f rpm-host/bin/{dpkg*,apt*,dnf*,yum*,zypper*,cargo,rustc}
    ln -s -t rpm-host/bin "$(rustc --print sysroot)"/bin/{cargo,rustc}
    RPM_HOST=$PWD/rpm-host
    echo "%_dbpath $RPM_HOST/database" >rpm-host/home/.rpmmacros

    echo "The stand-in's licence" >COPYING.LIB
    packages+=("$(stand_in glibc 2.34 "%license $PWD/COPYING.LIB")")
    packages+=("$(stand_in glibc-static 2.34 "$(realpath "$(cc -print-file-name=libc.a)")")")
    for name in rpm binutils gcc jq make; do packages+=("$(stand_in "$name" 1)"); done
    for name in cargo rust; do packages+=("$(stand_in "$name" "$(rustc --version | cut -d ' ' -f 2)")"); done
    on_rpm_host rpm --install --justdb --nodeps --noscripts "${packages[@]}"
}

on_rpm_host() {
    env -i PATH="$RPM_HOST/bin" HOME="$RPM_HOST/home" CARGO_HOME="${CARGO_HOME:-$HOME/.cargo}" "$@"
}
