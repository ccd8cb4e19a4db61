# What an initramfs takes from the host that builds it, and when the daemon stays out of it.
clone installed settings
DROP_INS=/etc/systemd/system/rdma-ndd.service.d
IMAGE=$WORK/settings/tmp/image

populate() {
    # Neither the locale nor the variables of whoever builds the image may matter.
    in_root settings env LC_ALL=C.UTF-8 RDMA_NDD_ND_FORMAT=buildhost \
        sh -c 'rm -rf /tmp/image && mkdir /tmp/image && /usr/share/nodedescd/initramfs/populate /tmp/image'
}

# given SETTINGS [UNIT_LINE...]
given() {
    printf '%b\n' "$1" | write_in settings /etc/nodedescd.toml
    printf '%s\n' '[Service]' "${@:2}" | write_in settings "$DROP_INS/format.conf"
}

# expect_left_out REASON
expect_left_out() {
    exits 1 populate
    matches "stays out of the initramfs: .*$1" last_output
    expect "" ls -A "$IMAGE"
}

given '#host = "a"\nformat = "%H %g"\nplaceholders = ["ghost"]\n[[device]]\nname = "a"\nformat = "%h host=1"'
populate
cmp "$WORK/settings/etc/nodedescd.toml" "$IMAGE/etc/nodedescd.toml"
test ! -e "$IMAGE/etc/nodedescd.format"
matches NAME_FALLBACK cat "$IMAGE/etc/udev/rules.d/60-rdma-persistent-naming.rules"

# shellcheck disable=SC2016 # it must stay as it is
given '' 'Environment=A=1 "RDMA_NDD_ND_FORMAT=%%h $x`y`-%%d"'
populate
# shellcheck disable=SC2016
expect '%h $x`y`-%d' cat "$IMAGE/etc/nodedescd.format"

printf '# old\nRDMA_NDD_ND_FORMAT=%%h\n RDMA_NDD_ND_FORMAT="%%h HCA-%%n" \n' | write_in settings /etc/default/names
given '' 'EnvironmentFile=/etc/default/nam*' EnvironmentFile=-/missing 'Environment=RDMA_NDD_ND_FORMAT=%%H'
populate
expect '%h HCA-%n' cat "$IMAGE/etc/nodedescd.format"

# A site's rules replace rdma-core's, or mask them.
in_root settings ln -s /dev/null /etc/udev/rules.d/60-rdma-persistent-naming.rules
echo 'ACTION=="add", SUBSYSTEM=="infiniband", PROGRAM="rdma_rename %k NAME_GUID"' |
    write_in settings /etc/udev/rules.d/61-site.rules
populate
expect NAME_GUID grep -rho 'NAME_[A-Z]*' "$IMAGE/etc/udev/rules.d"

# Each of these would put this host's name on every machine that boots the image.
for settings in 'host = "buildhost"' ' "host_file"="/etc/hostname"'; do
    given "$settings"
    expect_left_out "host or host_file"
done
for settings in 'format = "buildhost %d" # not %h' \
    "device = [{ name = 'a', format = '%h' }, { name = 'b', format = 'buildhost' }]"; do
    given "$settings"
    expect_left_out "has no %h"
done
given 'formt = 1'
expect_left_out "line 1"
# The program reads them, so neither an escape nor the look of a line can mislead.
given 'format = "buildhost %%h %d"'
expect_left_out .
given 'format = """\nbuildhost %d"""'
expect_left_out "has no %h"
given 'format = "\\u0025h %d"'
populate
# systemd itself makes the hostname of a single %H.
given '' 'Environment="RDMA_NDD_ND_FORMAT=%H %%d"'
expect_left_out "a single %"

# With each of these the image would write other names than the service.
given '' ExecStart= 'ExecStart=/usr/sbin/nodedescd --config /etc/other.toml'
expect_left_out --config
given '' ExecStart= 'ExecStart=/usr/sbin/nodedescd --systemd --host buildhost'
expect_left_out --host
# shellcheck disable=SC2016 # for systemd
given '' ExecStart= 'ExecStart=/usr/sbin/nodedescd $OPTIONS'
expect_left_out OPTIONS
given '' 'EnvironmentFile=-/etc/names/%H'
expect_left_out "may differ between machines"
given '' ExecStart= 'ExecStart=/usr/sbin/rdma-ndd --systemd'
expect_left_out "does not run it"
given ''
in_root settings systemctl --quiet mask rdma-ndd.service
expect_left_out "is masked"

# The real root is told of a hostname that came from the image, and of no other.
note='/usr/share/initramfs-tools/scripts/init-bottom/nodedescd-hostname && find /run -type f -exec cat {} +'
expect buildhost in_root settings sh -c "$note"
expect "" in_root settings sh -c "hostname node07; $note"

# The generators go on without it.
release=$(kernel_release)
exits 0 in_root settings mkinitramfs -o /tmp/initramfs-tools "$release"
matches "stays out" last_output
exits 0 in_root settings dracut --omit 'systemd systemd-initrd dracut-systemd' /tmp/dracut "$release"
matches "stays out" last_output
for image in initramfs-tools dracut; do
    in_root settings lsinitrd "/tmp/$image" >listing
    matches iblab_ib cat listing
    matches nodedescd-hostname cat listing
    lacks 'sbin/nodedescd|nodedescd-start' cat listing
done
