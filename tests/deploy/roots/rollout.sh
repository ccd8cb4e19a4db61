# docs/rollout.md, with real Ansible, apt, dnf and zypper. sites/rollout.sh has the playbook's checks.
# packages: dnf openssh-server python3-apt python3-dnf sudo zypper

# shellcheck source=tests/deploy/prepare.sh
. "$PROJECT/tests/deploy/prepare.sh"
# shellcheck source=tests/packages/guest/recipes.sh
. "$TESTS/guest/recipes.sh"
PAGE=$PROJECT/docs/rollout.md

# unattended COMMAND: with nobody to answer a question.
unattended() {
    in_root unattended env --chdir=/root bash -c "${1#sudo }" </dev/null
}

# install_and_remove NUMBER SETTINGS_LEFT: by the page's commands for its first, second or third package manager.
install_and_remove() {
    echo 'format = "%h HCA-%n"' | write_in unattended /etc/nodedescd.toml
    exits 0 unattended "$(recipe "$PAGE" 'Without Ansible' "$1")"
    matches 'node07 HCA-1' in_root unattended nodedescd preview --host node07 --devices mlx5_0
    exits 0 unattended "$(recipe "$PAGE" 'The way back' | sed -n "$1p")"
    test ! -e "$WORK/unattended/usr/sbin/nodedescd"
    matches HCA-%n cat "$WORK/unattended$2"
    as_root rm "$WORK/unattended$2"
}

need_packages ansible-core
make_node rollout
# As on an rpm host, where dnf and zypper share one database, and here at their strictest.
echo '%_dbpath /var/lib/rpm' | write_in rollout /etc/rpm/macros
printf '%s\n' '[main]' gpgcheck=1 localpkg_gpgcheck=1 | write_in rollout /etc/dnf/dnf.conf
in_root rollout rpm --install /lab/packages/debian-files.rpm

clone rollout unattended
as_root cp "$DEB" "$WORK/unattended/root/nodedescd.deb"
as_root cp "$RPM" "$WORK/unattended/root/nodedescd.rpm"
in_root unattended sh -c 'rm /boot/initrd.img-*'
exits 1 unattended 'dnf --assumeyes install ./nodedescd.rpm'
matches 'not signed' last_output
exits 8 unattended 'zypper --non-interactive install ./nodedescd.rpm'
matches 'not signed' last_output
install_and_remove 1 /etc/nodedescd.toml
install_and_remove 2 /etc/nodedescd.toml.rpmsave
install_and_remove 3 /etc/nodedescd.toml.rpmsave

# What `make packages` leaves.
mkdir dist
cp "$DEB" "$RPM" dist
install -D "$BINARY" "target/$(uname -m)-unknown-linux-gnu/release/nodedescd"
# The playbook comes back from the later release in /lab/packages/next.*.
run_site rollout rollout
