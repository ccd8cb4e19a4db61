# `make packages` and `make srpm` fill this in.
# With `--with prebuilt` it packs $PROGRAM and the files in $CHECKOUT, and compiles nothing.
%bcond_with prebuilt

# xz, which every rpm since RHEL 6 reads. The binary is stripped, and the manual pages compressed, already.
%global _binary_payload w6.xzdio
%global _build_id_links none
%global __os_install_post %{nil}
%global debug_package %{nil}
%global use_source_date_epoch_as_buildtime 1
%global clamp_mtime_to_source_date_epoch 1

Name:           nodedescd
Version:        @VERSION@
Release:        @RELEASE@%{?dist}
Summary:        Keeps InfiniBand node descriptions right at every subnet manager
# The program's own, then what is linked into it.
License:        (MIT OR Apache-2.0) AND MIT AND Apache-2.0 AND LGPL-2.1-or-later
Group:          System Environment/Daemons
Packager:       @MAINTAINER@
# An older one could not start the daemon, which would have displaced the stock one.
Requires:       systemd >= 239
Recommends:     rdma-core
Provides:       bundled(glibc)
# The only interpreter beside /bin/sh is bash, which is the shell of every rpm host.
AutoReq:        no

%if %{without prebuilt}
Source0:        nodedescd-%{version}.tar.gz
Source1:        nodedescd-%{version}-vendor.tar.gz
BuildRequires:  cargo >= @RUST@
BuildRequires:  rust >= @RUST@
BuildRequires:  binutils
BuildRequires:  gcc
BuildRequires:  jq
BuildRequires:  make
# The second is SUSE's name.
BuildRequires:  (glibc-static or glibc-devel-static)
%endif

%description
nodedescd writes each RDMA device's node description, asks the subnet manager
of each port what it holds, and makes it read the name again where that
differs.

It takes over rdma-core's rdma-ndd.service, and runs from the initramfs on.
Removing the package brings rdma-ndd back.

%if %{without prebuilt}
%prep
%setup -q -b 1

%build
CARGO_TARGET_DIR=target make binary
%endif

%install
%if %{with prebuilt}
"$CHECKOUT/packaging/stage" rpm "$PROGRAM" %{buildroot}
%else
packaging/stage rpm target/*/release/nodedescd %{buildroot}
%endif

%post
#include service.sh
if [ "$1" = 1 ]; then
    point_out_openibd_names
    take_over first
else
    take_over again
fi

%posttrans
/usr/share/nodedescd/rebuild-images || true

%preun
#include service.sh
[ "$1" != 0 ] || stop_service

%postun
#include service.sh
#include initramfs/images.sh
if [ "$1" = 0 ]; then
    hand_back
    rebuild_images removed || true
fi

%files
%config(noreplace) /etc/nodedescd.toml
/usr/sbin/nodedescd
/usr/sbin/nodedescd-hardware-check
/usr/lib/dracut/modules.d/99nodedescd
/usr/lib/systemd/system/nodedescd*
/usr/lib/systemd/system-generators/nodedescd-generator
/usr/lib/udev/rules.d/60-nodedescd.rules
/usr/lib/systemd/system/rdma-ndd.service.d
/usr/share/nodedescd
/usr/share/initramfs-tools
/usr/share/bash-completion/completions/nodedescd
/usr/share/fish/vendor_completions.d/nodedescd.fish
/usr/share/zsh/site-functions/_nodedescd
%doc /usr/share/doc/nodedescd
%doc /usr/share/man/man5/nodedescd.toml.5.gz
%doc /usr/share/man/man8/nodedescd*.8.gz
%license /usr/share/licenses/nodedescd

%changelog
* @DATE@ @MAINTAINER@ - @VERSION@-@RELEASE@
- Package nodedescd @VERSION@.
