Name:      debian-files
Version:   1
Release:   1
Summary:   Tells rpm of a shell and a systemd that dpkg has installed
License:   MIT OR Apache-2.0
BuildArch: noarch
Provides:  /bin/sh
Provides:  systemd = 239

%description
With this, the tests on a Debian root need not turn off rpm's dependency checks.

%files
