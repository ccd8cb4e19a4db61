# The recipe in docs/diskless.md: installed in a chroot, one image boots two hosts, and each gets its own names.
# shellcheck source=tests/packages/guest/recipes.sh
. "$TESTS/guest/recipes.sh"
mkdir dist
cp "$DEB" "$RPM" dist

# on_build_host MACHINE BLOCK [COMMANDS_BEFORE [HEADING]]
on_build_host() {
    as_root env IMAGE="$WORK/$1" unshare --mount --uts --net --pid --fork bash -c \
        "hostname buildhost; ${3:-:}; $(recipe_script "$PROJECT/docs/diskless.md" "${4:-Diskless images}" "$2"); :"
}

clone stock diskless
on_build_host diskless 1
cmp "$WORK/stock.image" "$WORK/diskless/boot/initrd.img-$(kernel_release)"
on_build_host diskless 3
on_build_host diskless 1 : "The image's initramfs"
matches sbin/nodedescd in_root diskless lsinitramfs "/boot/initrd.img-$(kernel_release)"
cp "$WORK/diskless/boot/initrd.img-$(kernel_release)" "$WORK/diskless.image"
for name in node07 node08; do
    mkdir "$name"
    (boot "$TESTS/guest/diskless-node.sh" "$name" "systemd.hostname=$name") | tee output
    matches "SM holds $name ibp0s17$" cat output
done

# Some tools mount the build host's /run in the chroot. Its services are left alone all the same.
clone stock diskless-rpm
in_root diskless-rpm rpm --install /lab/packages/debian-files.rpm
printf '#!/bin/sh\necho "$@" >>/tmp/systemctl-calls\n' | write_in diskless-rpm /usr/bin/systemctl
# shellcheck disable=SC2016 # for the inner shell
on_build_host diskless-rpm 2 'mount -t proc proc "$IMAGE/proc"; mkdir -p "$IMAGE/run/systemd/system"'
test ! -e "$WORK/diskless-rpm/tmp/systemctl-calls"
on_build_host diskless-rpm 3

echo 'host = "buildhost"' | write_in diskless-rpm /etc/nodedescd.toml
exits 1 on_build_host diskless-rpm 3
