# The DaemonSet's life on one node, by the commands in docs/kubernetes.md.

# shellcheck source=tests/deploy/cluster.sh
. "$DEPLOY/cluster.sh"
PAGE=$PROJECT/docs/kubernetes.md
export NODE=worker3.cluster.example IMAGE=$REGISTRY/nodedescd:1

# pod JSONPATH: of the DaemonSet's one pod.
pod() {
    kubectl -n kube-system get pods --output "jsonpath={.items[*]$1}"
}

readiness() {
    pod '.status.conditions[?(@.type=="Ready")].status'
}

in_pod() {
    kubectl -n kube-system exec daemonset/nodedescd --container nodedescd -- "$@"
}

rollout_ends() {
    kubectl -n kube-system rollout status daemonset/nodedescd --timeout 15m
}

# follow HEADING [NUMBER]
follow() {
    timeout 900 bash -c "$(recipe_script "$PAGE" "$@")"
}

unedited_pod_repairs_two_fabrics() {
    # As on an immutable system.
    node systemctl --quiet mask rdma-ndd
    node begin_race
    copy_to_node dist/*.oci.tar /root/nodedescd-1.oci.tar
    node bash -c "$(recipe_script "$PAGE" 'Without a registry')"
    exits 0 follow 'Without a registry' 2
    lacks warning last_output
    rollout_ends
    node end_race "worker3 ibp0s17"
    node expect_both_right "worker3 "
    node at_least 1 count mlx5_1 host_traps
    eventually 300 exits 0 follow 'Checking a node'
    matches '2 ports: 2 right' last_output
    lacks note: last_output

    # A device that comes after the pod can be written to, and its SM asked.
    node adapter late A pci=0000:00:12.0 traps=never
    node eventually expect "worker3 ibp0s18" sm_name late
    node detach late
}

# pod_memory max|peak: in bytes, of the daemon's container.
pod_memory() {
    local container
    container=$(pod '.status.containerStatuses[0].containerID')
    node sh -c "cat /sys/fs/cgroup/kubepods/*/*/${container#*//}/memory.$1"
}

probe_fails_only_for_a_nameless_card() {
    local daemon
    daemon=$(node pgrep --oldest --exact nodedescd)
    node kill -STOP "$daemon"
    node write_name ibp0s17 "node99 ibp0s17"
    eventually 600 expect False readiness
    eventually matches 'Readiness probe failed:.*ibp0s17' kubectl -n kube-system describe pods
    node kill -CONT "$daemon"
    eventually 600 expect True readiness
    node expect_both_right "worker3 "

    expect $((128 << 20)) pod_memory max
    exits 0 in_pod nodedescd audit
    echo "measured: the container's memory peaked at $(($(pod_memory peak) >> 10)) kB, with its probes and an audit"
    expect 0 pod '.status.containerStatuses[0].restartCount'
}

stock_daemon_is_overwritten_once() {
    local writes
    writes=$(node count mlx5_0 writes)
    node systemctl --quiet unmask rdma-ndd
    node systemctl start rdma-ndd
    node eventually at_least $((writes + 2)) count mlx5_0 writes
    node eventually expect "worker3 ibp0s16" card_name mlx5_0
    node throughout 5 expect "$(node count mlx5_0 writes)" count mlx5_0 writes
}

# The two daemons want different names, so any write of the pod's would show.
rollout_passes_a_node_with_the_package() {
    local before old_pod
    node dpkg --install /lab/packages/first.deb
    node expect_both_right "node07 "
    eventually 120 node expect "2 ports: 2 right" unit_property StatusText
    before=$(node activity)
    old_pod=$(pod .metadata.name)

    follow Deploying
    expect "$IMAGE" pod '.spec.containers[0].image'
    test "$(pod .metadata.name)" != "$old_pod"
    expect True readiness
    expect 0 pod '.status.containerStatuses[0].restartCount'
    expect "$before" node activity
    expect 0 node unit_property NRestarts

    node dpkg --purge nodedescd
    node systemctl --quiet mask --now rdma-ndd
    node eventually 180 expect "worker3 ibp0s17" card_name mlx5_1
    node expect_both_right "worker3 "
}

# These are one rollout, since each costs the node minutes.
settings_and_metrics_survive_an_upgrade() {
    local metrics=/var/lib/prometheus/node-exporter/nodedescd.prom
    node install -d -o nobody "${metrics%/*}"
    node systemctl stop kubelet
    follow Settings
    follow Metrics
    IMAGE=$REGISTRY/nodedescd:2
    skopeo copy --quiet "docker://$REGISTRY/nodedescd:1" "docker://$IMAGE"
    node systemctl start kubelet
    follow 'Upgrading and removing'
    expect "$IMAGE $IMAGE" pod '.spec.containers[*].image'
    node eventually expect "worker3 HCA-2" sm_name mlx5_1
    node eventually 300 expect 2 grep -c '^nodedescd_port_verdict{.*"right"} 1' "$metrics"
    node matches '^nodedescd_daemon_running 1' cat "$metrics"
    node matches 'sm="worker3 HCA-2"' as_nobody cat "$metrics"
    eventually 300 exits 0 follow 'Checking a node'
    lacks note: last_output
}

removal_leaves_the_names() {
    follow 'Upgrading and removing' 2
    node eventually 300 exits 1 pgrep --exact nodedescd
    node named mlx5_1 "worker3 HCA-2"
}

# A pod on the node's network has the node's hostname, so this container is made by hand, with the kubelet's variable.
own_hostname_stays_private() {
    local before ctr=(ctr --namespace k8s.io)
    before=$(node activity)
    node "${ctr[@]}" run --detach --null-io --privileged --with-ns network:/proc/1/ns/net \
        --env "KUBERNETES_SERVICE_HOST=$SITE_ADDRESS" localhost/nodedescd:latest plain
    node eventually matches no-hostname "${ctr[@]}" task exec --exec-id status plain nodedescd status
    expect "$before" node activity
}

ln -s "$PROJECT/packaging" packaging
start_cluster
unedited_pod_repairs_two_fabrics
probe_fails_only_for_a_nameless_card
stock_daemon_is_overwritten_once
rollout_passes_a_node_with_the_package
settings_and_metrics_survive_an_upgrade
removal_leaves_the_names
own_hostname_stays_private
