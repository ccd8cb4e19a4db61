# Runs the commands in the docs as they are printed. The tests on the host use this too.

# recipe PAGE HEADING [NUMBER]: the first, or that, block of indented lines under the heading.
recipe() {
    awk -v heading="$2" -v wanted="${3:-1}" '
        /^#+ / { inside = substr($0, index($0, " ") + 1) == heading }
        inside && /^    / { block += !indented; if (block == wanted) { print substr($0, 5); found = 1 } }
        { indented = /^    / }
        END { exit !found }' "$1" || fail "$1 has no block ${3:-1} under '$2'"
}

# recipe_script PAGE HEADING [NUMBER]: for a bash that is root, or can be. Whatever asks a question is told yes.
recipe_script() {
    echo 'set -e -o pipefail; ((EUID)) || sudo() { "$@"; }; apt() { apt-get --yes "$@"; }'
    recipe "$@"
}

follow_recipe() {
    local script
    script=$(recipe_script "$@") && bash -c "$script"
}
