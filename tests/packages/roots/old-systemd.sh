# A systemd before 239 cannot start the daemon, so each way to install refuses before it displaces the stock one.
# shellcheck source=tests/packages/stand-ins.sh
. "$TESTS/stand-ins.sh"
clone stock old

in_root old sed -i '/^Package: systemd$/,/^$/s/^Version: .*/Version: 237-3/' /var/lib/dpkg/status
exits 1 in_root old dpkg --install /lab/packages/first.deb
matches 'pre-depends on systemd \(>= 239\)' last_output

write_in old /tmp/systemd.rpm <"$(stand_in systemd 219)"
exits 2 in_root old rpm --install /tmp/systemd.rpm /lab/packages/first.rpm
matches 'systemd >= 239 is needed' last_output

printf '#!/bin/sh\necho systemd 219\necho +PAM\n' | write_in old /usr/bin/systemctl
exits 2 in_root old make -s -C /lab/source install NODEDESCD=nodedescd
matches 'needs systemd 239 or later, and this host has 219' last_output

expect "" as_root find "$WORK/old/usr" -name '*nodedescd*'
