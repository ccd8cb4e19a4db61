#compdef nodedescd
# Completions for nodedescd(8).

local curcontext=$curcontext state line
local -a common=(
    '--config=[read settings from a file]:settings file:_files'
    '--format=[name devices by a format]:format:'
    '--host=[use a name in place of the hostname]:name:'
    '(-d --debug)'{-d,--debug}'[log every call to a card or an SA]'
    '(- *)'{-h,--help}'[print help]'
)
local -a commands=(
    "status:show each port's wanted name, the card's and the SM's"
    'audit:list the bad names across each attached fabric'
    'preview:check the settings and print the names'
    "health:fail only for a lasting fault of this host's own"
    'help:print help on a command'
)

_arguments -s -C $common \
    '(-f --foreground --systemd 1)--once[write, verify and repair the names, and exit]' \
    '(1)--timeout=[with --once, give up after this long]:seconds:' \
    '(1)--dry-run[with --once, say what would be done]' \
    '(-q --quiet 1)--json[with --once, print JSON]' \
    '(-q --quiet --json 1)'{-q,--quiet}'[with --once, print only changes and faults]' \
    '(-f --foreground --once 1)'{-f,--foreground}'[stay in the foreground even when called as rdma-ndd]' \
    '(--once 1)--systemd[the same as --foreground]' \
    '(- *)'{-V,--version}'[print the version]' \
    '1: :{_describe command commands}' \
    '*:: :->command' && return

[[ $state == command ]] || return
case $words[1] in
status)
    _arguments -s $common \
        '(-v --verbose)'{-v,--verbose}'[add models, firmware and link speeds]' \
        '(--prometheus)--json[print JSON]' \
        '(--json)--prometheus[print metrics for node_exporter]' \
        '*:device:{compadd /sys/class/infiniband/*(N:t)}'
    ;;
audit)
    _arguments -s $common \
        '--all[list every adapter]' \
        '*--expect=[find the hosts of a list that are missing]:host list:' \
        '--hostlist[print only the stale hosts, as a list]' \
        '--prometheus[print counts for node_exporter]' \
        '--ask-nodes[also ask every adapter for its name]' \
        '--json[print JSON]'
    ;;
preview)
    _arguments -s $common \
        '(--shared-image)--devices=[name these devices]:devices:' \
        '(--devices)--shared-image[check that one image can boot many hosts]'
    ;;
health) _arguments -s $common '--grace=[how long a fault may last]:seconds:' ;;
help) _describe command commands ;;
esac
