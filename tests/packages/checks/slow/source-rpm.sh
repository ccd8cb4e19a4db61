# `rpmbuild --rebuild` turns the source package into a working one with the oldest Rust, on an rpm host that has
# no network and no crate, as mock and Koji do.
# shellcheck source=tests/packages/stand-ins.sh
. "$TESTS/stand-ins.sh"
make -s -C "$PROJECT" srpm DIST="$PWD/dist"
oldest=$("$PROJECT/tests/oldest-rust")
PATH=$oldest:$PATH make_rpm_host

CARGO_HOME=$PWD/no-crates on_rpm_host unshare --map-root-user --net rpmbuild --rebuild dist/source/*.src.rpm
rebuilt=(rpm-host/home/rpmbuild/RPMS/*/*.rpm)
expect "${RPM##*/}" basename -a "${rebuilt[@]}"
for query in --list --requires --scripts; do
    diff <(on_rpm_host rpm -qp "$query" "$RPM") <(on_rpm_host rpm -qp "$query" "${rebuilt[0]}")
done

rpm2cpio "${rebuilt[0]}" | cpio --quiet -id
lacks NEEDED readelf --dynamic usr/sbin/nodedescd
expect '"node07 mlx5_0"' grep -o '"node07 mlx5_0"' <(usr/sbin/nodedescd preview --host node07 --devices mlx5_0)
version=$("$oldest/rustc" --version | cut -d ' ' -f 2)
matches "standard library, $version" cat usr/share/licenses/nodedescd/THIRD-PARTY-NOTICES
