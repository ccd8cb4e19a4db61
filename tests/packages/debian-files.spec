Name:      debian-files
Version:   1
Release:   1
Summary:   Tells rpm of two files that dpkg has installed
License:   MIT OR Apache-2.0
BuildArch: noarch
Provides:  /bin/sh
Provides:  /usr/sbin/rdma-ndd

%description
With this, the tests on a Debian root need not turn off rpm's dependency checks.

%files
