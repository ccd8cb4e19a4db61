# shellcheck disable=SC2154 # dracut sets the variables
install() {
    inst_hook pre-mount 50 "$moddir/lab.sh"
    inst_simple /etc/modprobe.d/lab.conf
}
