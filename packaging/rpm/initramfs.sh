# shellcheck shell=sh

# rpm has no trigger that rebuilds an initramfs. Only images with RDMA modules gain from it, and only those of
# the running and the newest kernel are touched, so that the others remain to fall back on.
rebuild_images() {
    command -v dracut >/dev/null || return 0
    newest=$(find /lib/modules/ -maxdepth 2 -name modules.dep 2>/dev/null | cut -d / -f 4 | sort -V | tail -n 1)
    for kernel in $({ uname -r; echo "$newest"; } | sort -u); do
        for image in "/boot/initramfs-$kernel.img" "/boot/initrd-$kernel"; do
            if [ -f "$image" ] && lsinitrd "$image" 2>/dev/null | grep -q '/ib_core\.ko'; then
                echo "nodedescd: rebuilding $image"
                dracut --force --quiet "$image" "$kernel" || echo "nodedescd: dracut failed on $image" >&2
            fi
        done
    done
}
