# What a test in roots/ does while it still has the host's network: it makes a node, and then starts its site.
# shellcheck disable=SC2153 # tests/packages/run sets $WORK

DEPLOY=$PROJECT/tests/deploy

# make_node MACHINE: a stock machine that takes commands over ssh, with the key that this leaves in ./key.
make_node() {
    need_packages iproute2 openssh-client
    ssh-keygen -q -t ed25519 -N '' -f key
    clone stock "$1"
    as_root cp -r "$DEPLOY/files/node/." "$WORK/$1"
    write_in "$1" /root/.ssh/authorized_keys <key.pub
    in_root "$1" systemctl --quiet enable lab-network.service
    in_root "$1" rm /etc/systemd/system/multi-user.target.wants/lab.service
}

# run_site SITE MACHINE [NAME=VALUE...]: runs sites/SITE.sh in a network of its own, which leads nowhere.
# Whatever that starts ends with it.
run_site() {
    need_disk "$2"
    as_root unshare --net --pid --fork --kill-child --mount-proc env --ignore-environment \
        PATH=/usr/sbin:/usr/bin HOME="$PWD" LANG=C.UTF-8 LAB_CACHE="$LAB_CACHE" LAB_ACCEL="$(accelerator "$KERNEL")" \
        KERNEL="$KERNEL" NODE_DISK="$WORK/$2.disk" NODE_IMAGE="$WORK/stock.image" ROOT_ARGUMENTS="$ROOT_ARGUMENTS" \
        "${@:3}" "$DEPLOY/site" "$DEPLOY/sites/$1.sh"
}
