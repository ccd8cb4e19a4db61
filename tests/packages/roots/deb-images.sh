# On a running host the .deb puts the daemon into the image of initramfs-tools, and a purge leaves all as it was.
clone stock purged
image=/boot/initrd.img-$(kernel_release)

files_of() {
    as_root find "$WORK/$1"/{boot,etc,usr,var/lib/dpkg/info} -printf '%P\n' | sort
}

# Neither opt-out lets an image be rebuilt.
echo 'export NODEDESCD_INITRAMFS=n' | write_in purged /etc/initramfs-tools/conf.d/opt-out
as_if_booted purged dpkg --install /lab/packages/first.deb
in_root purged mv /etc/initramfs-tools/conf.d/opt-out /tmp
in_root purged sed -i s/^update_initramfs=yes/update_initramfs=no/ /etc/initramfs-tools/update-initramfs.conf
expect "" as_if_booted purged /usr/share/nodedescd/rebuild-images
in_root purged sed -i s/^update_initramfs=no/update_initramfs=yes/ /etc/initramfs-tools/update-initramfs.conf
cmp "$WORK/stock.image" "$WORK/purged$image"

# A boot loader's hook hears of the new image.
printf '#!/bin/sh\necho "hook: $*"\n' | write_in purged /etc/initramfs/post-update.d/loader
in_root purged chmod +x /etc/initramfs/post-update.d/loader
matches "^hook: $(kernel_release) $image$" as_if_booted purged dpkg --install /lab/packages/first.deb
cmp "$PROJECT/packaging/nodedescd.toml" "$WORK/purged/etc/nodedescd.toml"
matches sbin/nodedescd in_root purged lsinitramfs "$image"

as_if_booted purged dpkg --purge nodedescd
in_root purged lsinitramfs "$image" >listing
matches iblab_ib cat listing
lacks nodedescd cat listing

in_root purged rm -r /etc/initramfs

# Timers that a site has enabled go too.
in_root purged dpkg --install /lab/packages/first.deb
in_root purged systemctl --quiet enable nodedescd-{metrics,audit}.timer
in_root purged dpkg --purge nodedescd
diff <(files_of stock) <(files_of purged)
