# shellcheck shell=bash
# A lab scenario for `run`. It prints lines of TOOLS|LIST|HOSTS: what the tools should make of each list.
# shellcheck source=tests/packages/guest/recipes.sh
. /recipes.sh

# With no fabric, every host of a list goes unseen.
while IFS='|' read -r judges list; do
    exits 3 nodedescd audit --json --expect "$list"
    echo "$judges|$list|$(last_output | jq -r '.inventory.missing | sort | join(" ")')"
done </lists

stale=(10.0.0.1 10.0.0.2 gpu004 gpu005 gpu007 gpu099 gpu100 k010 k09 n n10 n9 r1n1 r1n2 r2n1 x1-ib x2-ib)
fabric_without_sm A ports=32
for index in "${!stale[@]}"; do other_host "stale$index" A "${stale[index]} mlx5_0"; done
other_host hostile A "good mlx5_0"
other_host good A "gpu001 mlx5_0"
other_host quoted A 'x" 0x1 "y'
other_host nameless A "$FACTORY_NAME"
start_sm A
adapter mlx5_0 A "description=node07 mlx5_0"
eventually expect "$FACTORY_NAME" sm_name nameless

printf '# all\r\ngpu[001-002]\r\nnode07\r\n' >hosts
exits 1 nodedescd audit --expect @hosts --expect gpu004
matches '^missing: gpu002$' last_output
exits 1 nodedescd audit --all
matches ' - +"gpu001 mlx5_0"$' last_output
exits 1 nodedescd audit --prometheus --expect @hosts
matches '^nodedescd_audit_problems\{fabric="mlx5_0 port 1",problem="factory"\} 1$' last_output
matches '^nodedescd_audit_missing_hosts 1$' last_output

# The map outlives a name that the card loses.
exits 0 follow_recipe /audit.md "Saving a node-name-map"
expect 21 grep -c '^0x[0-9a-f]\{16\} "[^"]*"$' node-name-map
tune good "description=$FACTORY_NAME"
lacks gpu001 ibnetdiscover
echo "$(fact nameless guid) \"old1 mlx5_0\"" >>node-name-map
exits 1 follow_recipe /audit.md "Saving a node-name-map" 2
matches '"H-.*# "gpu001 mlx5_0"' last_output
matches '^ +the map says that it was "old1 mlx5_0"$' last_output
tune good "description=gpu001 mlx5_0"

# clush is given a list, or is not run.
printf '#!/bin/sh\nprintf "%%s\\n" "$@" >/clush-arguments\n' >/usr/bin/clush
chmod +x /usr/bin/clush
exits 0 follow_recipe /audit.md "Fix them all"
exits 1 test -e /clush-arguments
for index in "${!stale[@]}"; do tune "stale$index" "description=${stale[index]} mlx5_1"; done
tune hostile "description=a;reboot mlx5_0"
exits 0 follow_recipe /audit.md "Fix them all"
matches 'no valid hostname: "a;reboot mlx5_0"' last_output
echo "nodeset scontrol|$(sed -n 2p /clush-arguments)|${stale[*]}"
