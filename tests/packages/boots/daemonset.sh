# The image and the DaemonSet, deployed as docs/kubernetes.md has it, with podman in the place of a cluster.
# image: stock
# kernel: 6.12-debian13
# packages: podman crun catatonit docker-registry
# modules: overlay
# arguments: hostname=node07 systemd.mask=docker-registry.service

# shellcheck source=tests/packages/guest/recipes.sh
. /lab/recipes.sh
MANIFEST=/lab/source/packaging/container/daemonset.yaml
CONTAINER=nodedescd-pod-nodedescd

booted() {
    # As on an immutable system.
    systemctl --quiet mask "$UNIT"
    start_registry
    two_fabrics
    probe
    beside_rdma_ndd
    podman kube down "$MANIFEST"
    own_hostname_stays_private
    beside_nodedescd
}

start_registry() {
    echo '{version: 0.1, storage: {inmemory: {}}, http: {addr: "127.0.0.1:5000"}}' >/tmp/registry.yml
    docker-registry serve /tmp/registry.yml >"$LAB_LOGS/registry.log" 2>&1 &
    printf '[[registry]]\nlocation = "127.0.0.1:5000"\ninsecure = true\n' >/etc/containers/registries.conf.d/lab.conf
    eventually matches 'listening on' cat "$LAB_LOGS/registry.log"
}

# kubectl apply -f -: podman does not know spec.nodeName, so that one field is filled in, as a kubelet would.
kubectl() {
    sed -Ez 's/valueFrom:\s+fieldRef:\s+fieldPath: spec.nodeName/value: worker3.cluster.example/' | podman kube play -
}
export -f kubectl

two_fabrics() {
    begin_race
    cd /lab/source || return
    mkdir dist
    cp /lab/packages/image.tar dist/nodedescd-1.oci.tar
    IMAGE=127.0.0.1:5000/nodedescd:1 follow_recipe docs/kubernetes.md Deploying
    # podman would try to build the image from whatever has its name here.
    cd /
    end_race "worker3 ibp0s17"
    expect_both_right "worker3 "
    at_least 1 count mlx5_1 host_traps
    exits 0 podman exec "$CONTAINER" nodedescd status
    lacks note: last_output

    # A device that comes after the pod can be written to, and its SM asked.
    adapter late A pci=0000:00:12.0 traps=never
    eventually expect "worker3 ibp0s18" sm_name late
}

# podman runs no readiness probe, so this runs the manifest's command.
probe() {
    local pid command
    mapfile -t command < <(sed -n '/readinessProbe:/,$s/^ *command://p' "$MANIFEST" | jq -r '.[]')
    pid=$(podman inspect --format '{{.State.Pid}}' "$CONTAINER")
    podman exec "$CONTAINER" "${command[@]}"
    kill -STOP "$pid"
    eventually 180 exits 1 podman exec "$CONTAINER" "${command[@]}"
    kill -CONT "$pid"
    eventually podman exec "$CONTAINER" "${command[@]}"
}

beside_rdma_ndd() {
    local before writes
    before=$(count mlx5_0 writes)
    systemctl --quiet unmask "$UNIT"
    systemctl start "$UNIT"
    eventually at_least $((before + 2)) count mlx5_0 writes
    eventually expect "worker3 ibp0s16" card_name mlx5_0
    writes=$(count mlx5_0 writes)
    throughout 5 expect "$writes" count mlx5_0 writes
    systemctl stop "$UNIT"
}

own_hostname_stays_private() {
    local before
    before=$(activity)
    podman run --detach --name plain --privileged --network host --uts private --hostname pod-5f7c9 localhost/nodedescd
    eventually matches no-hostname podman exec plain nodedescd status
    podman stop plain
    expect 0 podman inspect --format '{{.State.ExitCode}}' plain
    expect "$before" activity
}

beside_nodedescd() {
    local writes
    # Rebuilding it takes minutes under emulation.
    rm /boot/initrd.img-*
    dpkg --install /lab/packages/first.deb
    expect_both_right "node07 "
    writes=$(count mlx5_0 writes)
    kubectl apply -f - <"$MANIFEST"
    eventually matches 'another nodedescd daemon is already running' podman logs "$CONTAINER"
    expect "$writes" count mlx5_0 writes
    expect active unit_property ActiveState
}
