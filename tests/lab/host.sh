# The host's side of the lab: its cache, what is built there, and how a guest is started.
# Sourced by setup, run and demo, and by any other script that boots the lab's kernels.

LAB=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
PROJECT=$(cd "$LAB/../.." && pwd)
LAB_CACHE=$(realpath -m "${LAB_CACHE:-$PROJECT/target/lab}")
# shellcheck disable=SC2034 # for the scripts that source this file
LAB_KERNELS=(6.1 6.12)

# shellcheck source=packaging/tools.sh
. "$PROJECT/packaging/tools.sh"
# shellcheck source=tests/lab/images.sh
. "$LAB/images.sh"

die() {
    echo "lab: $*" >&2
    exit 1
}

# check_kernel KERNEL
check_kernel() {
    [[ " ${LAB_KERNELS[*]} " == *" $1 "* ]] || die "no kernel '$1'; the lab has ${LAB_KERNELS[*]}"
}

# daemon_binary: prints the path of the nodedescd under test, building it unless $NODEDESCD names one.
daemon_binary() {
    if [[ -z ${NODEDESCD:-} ]]; then
        make -s -C "$PROJECT" binary >&2 || die "cannot build nodedescd"
    fi
    realpath -e "${NODEDESCD:-${CARGO_TARGET_DIR:-$PROJECT/target}/x86_64-unknown-linux-gnu/release/nodedescd}"
}

# accelerator KERNEL: prints kvm or tcg; $LAB_ACCEL overrides.
# Some nested hosts offer a /dev/kvm that cannot run a stock kernel, so try it, once per boot of the host.
accelerator() {
    local probe
    if [[ -n ${LAB_ACCEL:-} ]]; then
        echo "$LAB_ACCEL"
    elif [[ -w /dev/kvm ]]; then
        probe=$(cached accelerator "$(</proc/sys/kernel/random/boot_id)" probe_kvm "$1") || return
        cat "$probe/name"
    else
        echo tcg
    fi
}

probe_kvm() {
    # With no root file system, a kernel that boots ends in this panic.
    LAB_ACCEL=kvm boot_guest "$1" 5 console.log "" 2>qemu.log || true
    if grep -qs 'Unable to mount root' console.log; then echo kvm; else echo tcg; fi >name
}

# boot_guest KERNEL SECONDS CONSOLE_LOG KERNEL_ARGUMENTS [QEMU_ARGUMENT...]
# Runs a guest until it powers off or panics, which any kernel warning makes it do; 124 means out of time.
# Its clock is the HPET, since on a busy host one guest in ten misjudges the TSC's rate, by up to four times.
# The guest has no network. Its four PCI test devices, 0000:00:10.0 to 0000:00:13.0, are for cards to sit on.
boot_guest() {
    local kernel=$1 seconds=$2 console=$3 arguments=$4 directory accel cpu=qemu64
    shift 4
    directory=$(kernel_directory "$kernel") || return
    accel=$(accelerator "$kernel") || return
    [[ $accel == tcg ]] || cpu=host
    timeout --foreground --kill-after 5 "$seconds" qemu-system-x86_64 \
        -nodefaults -display none -nic none -no-reboot -accel "$accel" -cpu "$cpu" -m 512 \
        -device pci-testdev,addr=10 -device pci-testdev,addr=11 \
        -device pci-testdev,addr=12 -device pci-testdev,addr=13 \
        -serial "file:$console" -kernel "$directory/vmlinux" \
        -append "console=ttyS0 loglevel=5 panic=-1 oops=panic panic_on_warn=1 mitigations=off \
no_timer_check tsc=reliable clocksource=${LAB_CLOCKSOURCE:-hpet} cryptomgr.notests $arguments" \
        "$@" </dev/null
}
