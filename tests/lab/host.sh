# The host's side of the lab: its cache, what is built there, and how a guest is started.
# Sourced by setup, run and demo, and by any other script that boots the lab's kernels.

LAB=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
PROJECT=$(cd "$LAB/../.." && pwd)
LAB_CACHE=$(realpath -m "${LAB_CACHE:-$PROJECT/target/lab}")

# shellcheck source=packaging/tools.sh
. "$PROJECT/packaging/tools.sh"
# shellcheck source=tests/lab/systems.sh
. "$LAB/systems.sh"
# shellcheck source=tests/lab/images.sh
. "$LAB/images.sh"
# shellcheck source=tests/lab/kernels.sh
. "$LAB/kernels.sh"

die() {
    echo "lab: $*" >&2
    exit 1
}

check_jobs() {
    [[ $1 =~ ^[1-9][0-9]*$ ]] || die "--jobs takes a number"
}

check_addition() {
    [[ $1 == *:/* ]] || die "--add takes FILE:/PATH"
}

# copy_additions ROOT FILE:PATH...
copy_additions() {
    local addition
    for addition in "${@:2}"; do
        mkdir -p "$(dirname "$1${addition##*:}")"
        cp -rLT "${addition%:*}" "$1${addition##*:}"
    done
}

# daemon_binary [KERNEL]: prints the path of the nodedescd under test. It is built unless $NODEDESCD names one,
# or for arm64 $NODEDESCD_ARM64.
# shellcheck disable=SC2120 # most callers want the default
daemon_binary() {
    local target given=${NODEDESCD:-}
    target=$(processor_of "${1:-}")-unknown-linux-gnu
    [[ $(architecture_of "${1:-}") == amd64 ]] || given=${NODEDESCD_ARM64:-}
    if [[ -z $given ]]; then
        make -s -C "$PROJECT" binary TARGET="$target" >&2 || die "cannot build nodedescd for $target"
    fi
    realpath -e "${given:-${CARGO_TARGET_DIR:-$PROJECT/target}/$target/release/nodedescd}"
}

# accelerator KERNEL: prints kvm or tcg; $LAB_ACCEL overrides.
# Some nested hosts offer a /dev/kvm that cannot run a stock kernel, so try it, once per boot of the host.
accelerator() {
    local probe
    if [[ $(architecture_of "$1") != amd64 ]]; then
        echo tcg
    elif [[ -n ${LAB_ACCEL:-} ]]; then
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
# The guest has no network. Its four PCI test devices, 0000:00:10.0 to 0000:00:13.0, are for cards to sit on.
# Two more -serial arguments give its ttyS1 and ttyS2.
boot_guest() {
    local kernel=$1 seconds=$2 console=$3 arguments=$4 directory accel machine
    shift 4
    directory=$(kernel_directory "$kernel") || return
    accel=$(accelerator "$kernel") || return
    if [[ $(architecture_of "$kernel") == arm64 ]]; then
        # This board has one serial port of its own.
        machine=(-machine virt -cpu cortex-a57 -device 'pci-serial-4x,chardev2=serial1,chardev3=serial2')
        arguments="console=ttyAMA0 $arguments"
    else
        machine=(-cpu qemu64)
        [[ $accel == tcg ]] || machine=(-cpu host)
        # The clock is the HPET, since on a busy host one guest in ten misjudges the TSC's rate, by up to four times.
        arguments="console=ttyS0 no_timer_check tsc=reliable clocksource=${LAB_CLOCKSOURCE:-hpet} $arguments"
    fi
    timeout --foreground --kill-after 5 "$seconds" "qemu-system-$(processor_of "$kernel")" \
        -nodefaults -display none -nic none -no-reboot -accel "$accel" "${machine[@]}" -m 512 \
        -device pci-testdev,addr=10 -device pci-testdev,addr=11 \
        -device pci-testdev,addr=12 -device pci-testdev,addr=13 \
        -serial "file:$console" -kernel "$directory/vmlinux" \
        -append "loglevel=5 panic=-1 oops=panic panic_on_warn=1 mitigations=off cryptomgr.notests $arguments" \
        "$@" </dev/null
}
