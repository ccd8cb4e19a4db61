# The manual pages, the completions and the example settings keep up with the program.
PAGES=$PROJECT/packaging/man
# The completions call the program, and so must be installed with it.
make -s -C "$PROJECT" install PREFIX="$PWD/installed" NODEDESCD="$BINARY"
SHARE=$PWD/installed/share

commands() {
    "$BINARY" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'
}

# flags [COMMAND]: the short and the long ones.
flags() {
    "$BINARY" "$@" -h | grep -oE '^ +(-[a-zA-Z], )?--[a-z-]+' | tr -s ' ,' '\n' | grep .
}

# entries PAGE: the heading of each entry, as plain text.
entries() {
    sed -n '/^\.TP/{n;s/\\-/-/g;p}' "$PAGES/$1"
}

# offers_in_SHELL WORD...: what the shell offers for the last word.
offers_in_bash() (
    set +eu
    trap - ERR
    # shellcheck source=packaging/completions/nodedescd.bash
    . "$SHARE/bash-completion/completions/nodedescd"
    COMP_WORDS=(nodedescd "$@") COMP_CWORD=$#
    _nodedescd nodedescd "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    printf '%s\n' "${COMPREPLY[@]}"
)

offers_in_fish() {
    HOME=$PWD fish --no-config -c "source $SHARE/fish/vendor_completions.d/nodedescd.fish
        complete -C 'nodedescd $*'" | cut -f 1
}

offers_in_zsh() {
    zsh -f "$TESTS/complete.zsh" "$SHARE/zsh/site-functions/_nodedescd" "nodedescd $*"
}

for page in "$PAGES"/*; do
    expect "" bash -c "groff -man -ww -z '$page' 2>&1"
done

at_least 2 wc -l < <(commands)
for command in $(commands); do
    matches "^\.B $command$" entries nodedescd.8
done
for command in "" $(commands | grep -vx help); do
    at_least 6 wc -l < <(flags ${command:+"$command"})
    for flag in $(flags ${command:+"$command"}); do
        matches " $flag( |$)" entries nodedescd.8
    done
done

for shell in bash fish zsh; do
    "offers_in_$shell" "" >offers
    for command in $(commands); do
        matches "^$command$" cat offers
    done
    lacks 'packaging|reload' cat offers
    for command in "" $(commands | grep -vx help); do
        "offers_in_$shell" ${command:+"$command"} -- >offers
        diff <(flags ${command:+"$command"} | grep -e -- | sort) <(sort -u offers)
    done
done

# The program's complaint about an unknown key lists the known ones.
keys() {
    printf '%b' "$1" >unknown.toml
    # shellcheck disable=SC2016 # they are its quotes
    { "$BINARY" --config unknown.toml preview 2>&1 || true; } | sed 's/.*expected//' | grep -oP '`\K[a-z_]+(?=`)'
}
{ keys 'x = 1'; keys '[[device]]\nx = 1'; } >known
at_least 12 wc -l <known
while read -r key; do
    matches "^\.BR? (\[\[)?$key\b" cat "$PAGES/nodedescd.toml.5"
    matches "^#(\[\[)?$key\b" cat "$PROJECT/packaging/nodedescd.toml"
done <known

# The example changes nothing as it is, and is valid with its settings turned on.
lacks '^[^#]' cat "$PROJECT/packaging/nodedescd.toml"
for rival in host host_file; do
    sed "/^#$rival =/d; s/^#\([^ ]\)/\1/" "$PROJECT/packaging/nodedescd.toml" >example.toml
    exits 0 "$BINARY" preview --config example.toml --devices mlx5_0,mlx5_1
done
