# Both packages hold what they should, with a static binary, and share no file with rdma-core.
mkdir deb rpm
dpkg-deb --extract "$DEB" deb
rpm2cpio "$RPM" | (cd rpm && cpio --quiet -id)
# Debian's /lib is /usr/lib.
in_root stock dpkg-query --listfiles rdma-core | sed -E 's#^/(lib|sbin)#/usr/\1#' | sort >theirs
matches '^/usr/lib/systemd/system/rdma-ndd.service$' cat theirs

for root in deb rpm; do
    (cd "$root" && find . -not -type d | cut -c 2- | sort) >files
    expect "" comm -12 files theirs
    for file in '(etc|share/nodedescd)/nodedescd.toml' examples/nodedescd.toml '(copyright|LICENSE-MIT)' \
        rdma-ndd.service.d/00-nodedescd.conf nodedescd-generator 60-nodedescd.rules nodedescd-umad.service \
        initramfs-tools/hooks/nodedescd 99nodedescd/module-setup.sh man8/nodedescd.8.gz man5/nodedescd.toml.5.gz \
        completions/nodedescd _nodedescd nodedescd.fish nodedescd-{metrics,audit}.{service,timer} \
        {,audit-}alerts.yml rebuild-images sbin/nodedescd-hardware-check {README,SECURITY}.md docs/{install,rollout}.md; do
        matches "/$file$" cat files
    done
    lacks '/(design|lab|performance|testing).md$|\.wants/' cat files

    # Every link of a page leads to something that is shipped.
    (cd "$root/usr/share/doc/nodedescd" && grep -roP --include '*.md' '\]\(\K[^):#]+(?=[)#])') >links
    at_least 20 wc -l <links
    while IFS=: read -r page target; do
        test -e "$root/usr/share/doc/nodedescd/$(dirname "$page")/$target" || fail "$page links to $target"
    done <links

    cmp "$BINARY" "$root/usr/sbin/nodedescd"
    lacks 'NEEDED|INTERP|GLIBC_' readelf --dynamic --program-headers --version-info "$root/usr/sbin/nodedescd"
    expect "$("$BINARY" --version)" as_root chroot "$root" /usr/sbin/nodedescd --version

    notices=$root$(grep THIRD-PARTY-NOTICES files)
    for owner in "GNU C Library" "The Rust standard library" "clap " "netlink-sys " "serde "; do
        grep -q "^======== $owner" "$notices"
    done
done

# Where a program lives differs between distributions, so nothing is asked for by its path but the shell.
expect /bin/sh grep ^/ <(rpm --query --package --requires "$RPM" | sort -u)
# c is for configuration, and n for noreplace.
matches '^cn /etc/nodedescd.toml$' rpm --query --package --queryformat '[%{FILEFLAGS:fflags} %{FILENAMES}\n]' "$RPM"
