# In a root that is not running, as when an image is built: installing the .deb puts the daemon into the initramfs,
# and purging it leaves the root as it was.
clone installed purged
image=/boot/initrd.img-$(kernel_release)

files_of() {
    as_root find "$WORK/$1"/{etc,usr,var/lib/dpkg/info} -printf '%P\n' | sort
}

cmp "$PROJECT/packaging/nodedescd.toml" "$WORK/purged/etc/nodedescd.toml"
matches sbin/nodedescd in_root purged lsinitramfs "$image"
in_root purged systemctl --quiet enable nodedescd-metrics.timer
in_root purged dpkg --purge nodedescd
in_root purged lsinitramfs "$image" >listing
matches iblab_ib cat listing
lacks nodedescd cat listing

in_root purged rm -r /etc/systemd/system/rdma-ndd.service.d
diff <(files_of stock) <(files_of purged)
