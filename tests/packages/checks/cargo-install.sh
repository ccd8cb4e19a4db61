# `cargo install --locked` gives a working program, from the last commit and from the archive of `cargo package`.
# The builds are unoptimised and share the checkout's directory, so that few dependencies are compiled again.
target=$(cd "$PROJECT" && realpath -m "${CARGO_TARGET_DIR:-target}")

# expect_working DIRECTORY
expect_working() {
    local program=$1/bin/nodedescd
    expect "$("$BINARY" --version)" "$program" --version
    exits 2 "$program" --format %x status
    # In namespaces of its own, where it finds no card to write to.
    exits 0 as_root unshare --mount --net sh -c \
        "mount -t tmpfs tmpfs /sys/class && mount -t tmpfs tmpfs /run && $program --once"
    matches "no RDMA devices" last_output
}

cargo install --quiet --locked --debug --target-dir "$target" --root from-git \
    --git "file://$PROJECT" --rev "$(git -C "$PROJECT" rev-parse HEAD)"
expect_working from-git

cargo package --quiet --locked --no-verify --allow-dirty --manifest-path "$PROJECT/Cargo.toml" --target-dir packaged
tar -xf packaged/package/nodedescd-*.crate
cargo install --quiet --locked --debug --target-dir "$target" --root from-archive --path nodedescd-*/
expect_working from-archive

# The archive can be installed whole, too.
make -s -C nodedescd-*/ install DESTDIR="$PWD/stage" NODEDESCD="$PWD/from-archive/bin/nodedescd"
test -e stage/usr/local/lib/systemd/system/nodedescd.service
