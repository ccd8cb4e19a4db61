# On a host with rpm and no dpkg, `make packages` builds the rpm, or says in that host's terms what is lacking.
# shellcheck source=tests/packages/stand-ins.sh
. "$TESTS/stand-ins.sh"
make_rpm_host

make_packages() {
    on_rpm_host make -s -C "$PROJECT" packages NODEDESCD="$BINARY" DIST="$PWD/dist"
}

make_packages
expect "${RPM##*/}" ls dist
diff <(on_rpm_host rpm --query --list --package "$RPM") <(on_rpm_host rpm --query --list --package dist/*.rpm)
rpm2cpio dist/*.rpm | cpio --quiet -i --to-stdout '*/THIRD-PARTY-NOTICES' >notices
matches '^glibc-static-2.34-1.src.rpm' cat notices
matches "^The stand-in's licence" cat notices

# The source package has every crate. slow/source-rpm.sh builds it.
on_rpm_host make -s -C "$PROJECT" srpm DIST="$PWD/dist"
on_rpm_host rpmbuild --quiet -rp dist/source/*.src.rpm
manifest=$(find rpm-host/home/rpmbuild/BUILD -path '*/vendor' -prune -o -name Cargo.toml -print -quit)
CARGO_HOME=$PWD/no-crates on_rpm_host env --chdir="${manifest%/*}" cargo metadata --frozen --format-version 1 >/dev/null

rm rpm-host/bin/{cargo,cc,jq,rpmbuild}
exits 2 make_packages
matches 'sudo dnf install cargo rpm-build jq gcc glibc-static$' last_output
ln -s /usr/bin/true rpm-host/bin/zypper
exits 2 make_packages
matches 'sudo zypper install cargo rpm-build jq gcc glibc-devel-static$' last_output

printf '#!/bin/sh\necho cargo 1.75.0\n' >rpm-host/bin/cargo
chmod +x rpm-host/bin/cargo
exits 2 make_packages
matches 'needs Rust 1.[0-9]+ or later, with cargo, and this host has 1.75.0' last_output
