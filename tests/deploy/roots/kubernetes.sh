# The image and the DaemonSet, under a real control plane, kubelet and containerd. sites/kubernetes.sh has the checks.
# packages: containerd openssh-server runc
# modules: overlay

# shellcheck source=tests/deploy/prepare.sh
. "$PROJECT/tests/deploy/prepare.sh"

# Debian has no kubelet and no API server.
fetch_programs() {
    command -v micromamba >/dev/null || die "this needs micromamba, to get Kubernetes from conda-forge"
    micromamba create --quiet --yes --prefix "$PWD/conda" --override-channels --channel conda-forge \
        kubernetes-server=1.34 kubernetes-client=1.34
    unpack debian docker-registry etcd-server
    mkdir bin
    cp conda/bin/{kube-apiserver,kube-controller-manager,kube-scheduler,kubectl,kubelet} \
        debian/usr/bin/{docker-registry,etcd} bin
    rm -r conda debian
}

need_packages buildah openssl skopeo
programs=$(cached kubernetes '' fetch_programs)/bin
busybox=$(find_program "$(guest_directory)/packages" busybox)
"$PROJECT/packaging/image" "$BINARY" dist

make_node kubernetes
as_root cp -r "$DEPLOY/files/kubernetes/." "$WORK/kubernetes"
as_root cp "$programs/kubelet" "$WORK/kubernetes/usr/local/bin"
# Rebuilding it takes minutes under emulation.
in_root kubernetes sh -c 'rm /boot/initrd.img-*'
run_site kubernetes kubernetes PATH="$programs:/usr/sbin:/usr/bin" BUSYBOX="$busybox"
