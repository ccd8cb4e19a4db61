# A Kubernetes cluster of one node, and its registry. Only the kubelet and containerd are in the guest.

REGISTRY=$SITE_ADDRESS:5000
export KUBECONFIG=$HOME/kubeconfig

# serve PROGRAM ARGUMENT...
serve() {
    "$@" >"$HOME/$1.log" 2>&1 &
}

start_cluster() {
    boot_node 10250
    start_registry
    push_pause_image
    start_control_plane
    copy_to_node "$KUBECONFIG" /etc/kubernetes/kubeconfig
    node systemctl start kubelet
    eventually 600 matches ' Ready ' kubectl get nodes
}

start_registry() {
    echo '{version: 0.1, storage: {inmemory: {}}, http: {addr: ":5000"}}' >registry.yml
    mkdir -p .config/containers
    printf '[[registry]]\nlocation = "%s"\ninsecure = true\n' "$REGISTRY" >.config/containers/registries.conf
    serve docker-registry serve registry.yml
    eventually matches 'listening on' cat docker-registry.log
}

# A pod's sandbox is a process that only waits.
push_pause_image() {
    local buildah=(buildah --root "$HOME/store" --runroot "$HOME/run" --storage-driver vfs)
    install -D "$BUSYBOX" pause/sleep
    printf '%s\n' 'FROM scratch' 'COPY sleep /' 'ENTRYPOINT ["/sleep", "365d"]' >pause/Containerfile
    "${buildah[@]}" build --quiet --isolation chroot --tag pause pause >/dev/null
    "${buildah[@]}" push --quiet pause "docker://$REGISTRY/pause:1"
}

start_control_plane() {
    local token
    token=$(openssl rand -hex 16)
    echo "$token,admin,admin,system:masters" >tokens.csv
    openssl genrsa -out accounts.key 2048
    serve etcd --data-dir etcd --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379
    serve kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address "$SITE_ADDRESS" --cert-dir certificates \
        --token-auth-file tokens.csv --authorization-mode RBAC --allow-privileged --service-cluster-ip-range 10.96.0.0/24 \
        --service-account-issuer lab --service-account-key-file accounts.key --service-account-signing-key-file accounts.key \
        --kubelet-preferred-address-types InternalIP
    eventually 300 test -s certificates/apiserver.crt
    {
        kubectl config set-cluster lab --server "https://$SITE_ADDRESS:6443" \
            --certificate-authority certificates/apiserver.crt --embed-certs
        kubectl config set-credentials admin --token "$token"
        kubectl config set-context lab --cluster lab --user admin
        kubectl config use-context lab
    } >/dev/null
    eventually 300 expect ok kubectl get --raw /readyz
    # Without the controller that would give up on a slow node.
    serve kube-controller-manager --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0 \
        --controllers daemonset-controller,garbage-collector-controller,serviceaccount-controller
    serve kube-scheduler --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0
}
