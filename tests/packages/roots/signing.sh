# The commands under "Signing" in docs/building.md, with a key made for the test. A host trusts that key alone.
# shellcheck source=tests/packages/guest/recipes.sh
. "$TESTS/guest/recipes.sh"
PAGE=$PROJECT/docs/building.md
need_packages apt-utils gnupg

# on_node BLOCK: in the published directory.
on_node() {
    in_root signing env --chdir=/srv/site URL=file:/srv/site bash -c "$(recipe_script "$PAGE" Signing "$1")"
}

mkdir -m 700 gnupg
export HOME=$PWD GNUPGHOME=$PWD/gnupg
trap 'gpgconf --kill all' EXIT
gpg --quiet --batch --passphrase '' --quick-generate-key 'Test key' rsa2048
KEY=$(gpg --list-keys --with-colons | grep -m 1 ^fpr | cut -d : -f 10)
export KEY
mkdir dist
cp "$DEB" "$RPM" dist
follow_recipe "$PAGE" Signing 1
follow_recipe "$PAGE" Signing 3

clone stock signing
as_root cp -r dist "$WORK/signing/srv/site"
in_root signing sh -c 'rm -f /etc/apt/sources.list /etc/apt/sources.list.d/* /boot/initrd.img-*'

exits 1 in_root signing sh -c 'rpm --checksig /srv/site/*.rpm'
exits 0 on_node 2
matches 'digests signatures OK' last_output

on_node 4
expect "$("$BINARY" --version)" in_root signing nodedescd --version
in_root signing sh -c 'sed -i s/^Date:/Dote:/ /srv/site/InRelease && rm -r /var/lib/apt/lists/*'
exits 100 in_root signing apt-get update
matches 'not signed' last_output
