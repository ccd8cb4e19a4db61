# One half of tests/lab/demo: the reported race, with $DAEMON.
show_names() {
    echo
    echo "  fabric A: mlx5_0 holds \"$(sysfs_name mlx5_0)\", and saquery says \"$(sm_name mlx5_0)\""
    echo "  fabric B: mlx5_1 holds \"$(sysfs_name mlx5_1)\", and saquery says \"$(sm_name mlx5_1)\""
    echo
}

show_status() {
    exits "$1" nodedescd status
    echo
    echo '  $ nodedescd status'
    last_output | sed 's/^/  /'
}

if [[ $DAEMON == rdma-ndd ]]; then
    two_fabric_race start_rdma_ndd
    eventually expect "node07 mlx5_0" sm_name mlx5_0
    throughout 3 expect "$FACTORY_NAME" sm_name mlx5_1
    show_names
    echo "  Fabric B keeps the factory name until someone restarts its subnet manager."
    show_status 1
else
    two_fabric_race start_daemon
    eventually expect "node07 mlx5_0" sm_name mlx5_0
    eventually expect "node07 mlx5_1" sm_name mlx5_1
    show_names
    echo "  nodedescd asked, saw the old name, and told the subnet manager to look again."
    echo "  Fabric B was right $(ms_from_active_to_named mlx5_1) ms after the port came up."
    show_status 0
fi
