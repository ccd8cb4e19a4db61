# A test is a file with a function for each stage. `early`, which is optional, runs in the initramfs once that has
# loaded the RDMA driver. `booted` runs in the real root once systemd has finished.
set -Eeu -o pipefail
trap '((BASH_SUBSHELL)) || echo "FAILED at ${BASH_SOURCE[0]}:$LINENO"' ERR

# shellcheck source=/dev/null # written by tests/packages/run
. /lab/environment
# shellcheck source=tests/lab/guest/library.sh
. /lab/guest/library.sh
# shellcheck source=tests/packages/guest/helpers.sh
. /lab/helpers.sh
# Only /run outlives the initramfs.
LAB_LOGS=$LAB_STATE/logs
mkdir -p "$LAB_LOGS"

[[ $(</proc/cmdline) =~ lab\.test=([^ ]+) ]]
test=/lab/boots/${BASH_REMATCH[1]}.sh
# One that a test in roots/ boots comes from guest/.
[[ -e $test ]] || test=/lab/${BASH_REMATCH[1]}.sh
# shellcheck source=/dev/null
. "$test"

case $1 in
early)
    if declare -F early >/dev/null; then early; fi
    touch "$LAB_STATE/early-passed"
    ;;
booted)
    test -e "$LAB_STATE/early-passed"
    booted
    ;;
esac
