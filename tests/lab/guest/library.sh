# The words that scenarios are written in; docs/lab.md lists them. Source this as root in any lab guest.

LAB_GUEST=$(dirname "${BASH_SOURCE[0]}")
LAB_LOGS=/var/log/lab
LAB_STATE=/run/lab
# shellcheck disable=SC2034 # for scenarios
FACTORY_NAME='MT4119 ConnectX5   Mellanox Technologies'
mkdir -p "$LAB_LOGS" "$LAB_STATE"

# shellcheck source=tests/lab/guest/assertions.sh
. "$LAB_GUEST/assertions.sh"
# shellcheck source=tests/lab/guest/hardware.sh
. "$LAB_GUEST/hardware.sh"
# shellcheck source=tests/lab/guest/subnet-managers.sh
. "$LAB_GUEST/subnet-managers.sh"
# shellcheck source=tests/lab/guest/daemons.sh
. "$LAB_GUEST/daemons.sh"

# From here on, the first command that fails ends the scenario.
begin_scenario() {
    set -Eeu -o pipefail
    trap 'show_failed_line' ERR
    hostname node07
    load_stack
}

show_failed_line() {
    local frame line
    ((BASH_SUBSHELL == 0)) || return 0
    for frame in "${!BASH_SOURCE[@]}"; do
        [[ $frame != 0 && ${BASH_SOURCE[frame]} == /lab/scenario ]] || continue
        line=${BASH_LINENO[frame - 1]}
        echo "FAILED at line $line: $(sed -n "${line}s/^ *//p" /lab/scenario)"
    done
}

# two_fabric_race START [SETTING...]
# The 2020 report. mlx5_0 is Active on fabric A. Fabric B's SM has read mlx5_1's factory name, and is still busy
# when the command START writes both names; so that write finds the port in Init, and raises no trap.
two_fabric_race() {
    local start=$1
    shift
    fabric A
    fabric B
    adapter mlx5_0 A "$@"
    card mlx5_1 "$@"
    plug_and_stall_sm mlx5_1 B
    attach mlx5_1

    "$start"
    eventually expect "node07 mlx5_0" card_name mlx5_0
    eventually expect "node07 mlx5_1" card_name mlx5_1
    expect Init fact mlx5_1:1 state

    resume_sm B
    wait_active mlx5_1
}
