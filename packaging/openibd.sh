# shellcheck shell=sh
# Tells whoever installs a package that names such as "node07 HCA-1" are about to change. It follows service.sh.

# Such text is safe in a pattern, in the settings and on a terminal. Nobody wants to keep "localhost HCA-1".
openibd_names() {
    grep -shE '^[A-Za-z0-9._ -]+ HCA-[0-9]+$' /sys/class/infiniband/*/node_desc | grep -v '^localhost' || true
}

# The program knows what the settings make of each card. Each row of its report is put on a line.
coming_changes() {
    names=$(openibd_names)
    [ -n "$names" ] || return 0
    rows=$(/usr/sbin/nodedescd status --json 2>/dev/null | tr -d '\n' | grep -o '{[^{}]*}') || return 0
    printf '%s\n' "$names" | while read -r name; do
        printf '%s\n' "$rows" | grep '"verdict": *"wrong-card"' | grep -m 1 "\"card\": *\"$name\"" |
            sed -n "s/.*\"wanted\": *\(\"[^\"]*\"\).*/    \"$name\" to \1/p"
    done
}

# format_of NAME: openibd's NODE_DESC may be the hostname, short or whole, with anything around it.
format_of() {
    label=${1% HCA-*}
    whole=$(uname -n)
    short=${whole%%.*}
    case $whole:$label in
    *.*:*"$whole"*) label=${label%%"$whole"*}%H${label#*"$whole"} ;;
    *:*"$short"*) label=${label%%"$short"*}%h${label#*"$short"} ;;
    esac
    printf '%s\n' "$label HCA-%n"
}

point_out_openibd_names() {
    is_running_system || return 0
    changes=$(coming_changes)
    [ -n "$changes" ] || return 0
    echo "nodedescd: these cards hold openibd's names, which will change:"
    printf '%s\n' "$changes"
    echo "To keep them, put this line at the top of /etc/nodedescd.toml, and run: systemctl reload rdma-ndd"
    printf '    format = "%s"\n' "$(format_of "$(printf '%s\n' "$changes" | head -n 1 | cut -d '"' -f 2)")"
    if format=$(/usr/share/nodedescd/initramfs/unit-format) && [ -n "$format" ]; then
        echo "RDMA_NDD_ND_FORMAT would win over it: take that out of rdma-ndd.service too, and restart the service."
    fi
}
