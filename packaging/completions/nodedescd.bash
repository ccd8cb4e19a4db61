# shellcheck shell=bash
# Completions for nodedescd(8).

_nodedescd() {
    local current=$2 previous=$3 word words='--config --format --host --debug --help'
    local own='status audit preview health help --once --timeout --dry-run --json --quiet --foreground --systemd --version'
    COMPREPLY=()
    # bash splits --config=FILE into three words.
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    case $previous in
    --config)
        compopt -o default 2>/dev/null
        return 0
        ;;
    --expect | --format | --host | --timeout | --devices | --grace) return 0 ;;
    esac
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        case $word in
        audit) own='--ask-nodes --all --expect --hostlist --json --prometheus' ;;
        status) own="--verbose --json --prometheus $(command ls /sys/class/infiniband 2>/dev/null || true)" ;;
        preview) own='--devices --shared-image' ;;
        health) own='--grace' ;;
        help) own='status audit preview health' words='' ;;
        *) continue ;;
        esac
        break
    done
    # compgen expands its words, and a device may be called anything.
    own=${own//[^[:alnum:][:space:]_.-]/}
    mapfile -t COMPREPLY < <(compgen -W "$own $words" -- "$current")
}

complete -F _nodedescd nodedescd
