# Completions for nodedescd(8).

set -l bare 'not __fish_seen_subcommand_from status audit preview health help'
set -l choosing 'not __fish_seen_subcommand_from status audit preview health'

complete -c nodedescd -f
complete -c nodedescd -l config -r -F -d 'Read settings from a file'
complete -c nodedescd -l format -x -d 'Name devices by a format'
complete -c nodedescd -l host -x -d 'Use a name in place of the hostname'
complete -c nodedescd -s d -l debug -d 'Log every call to a card or an SA'
complete -c nodedescd -s h -l help -d 'Print help'

complete -c nodedescd -n $choosing -a status -d "Show each port's wanted name, the card's and the SM's"
complete -c nodedescd -n $choosing -a audit -d 'List the bad names across each attached fabric'
complete -c nodedescd -n $choosing -a preview -d 'Check the settings and print the names'
complete -c nodedescd -n $choosing -a health -d "Fail only for a lasting fault of this host's own"
complete -c nodedescd -n $bare -a help -d 'Print help on a command'
complete -c nodedescd -n $bare -l once -d 'Write, verify and repair the names, and exit'
complete -c nodedescd -n $bare -l timeout -x -d 'With --once, give up after this many seconds'
complete -c nodedescd -n $bare -l dry-run -d 'With --once, say what would be done'
complete -c nodedescd -n $bare -l json -d 'With --once, print JSON'
complete -c nodedescd -n $bare -s q -l quiet -d 'With --once, print only changes and faults'
complete -c nodedescd -n $bare -s f -l foreground -d 'Stay in the foreground even when called as rdma-ndd'
complete -c nodedescd -n $bare -l systemd -d 'The same as --foreground'
complete -c nodedescd -n $bare -s V -l version -d 'Print the version'

complete -c nodedescd -n '__fish_seen_subcommand_from status' -a '(command ls /sys/class/infiniband 2>/dev/null)'
complete -c nodedescd -n '__fish_seen_subcommand_from status' -s v -l verbose -d 'Add models, firmware and link speeds'
complete -c nodedescd -n '__fish_seen_subcommand_from status' -l prometheus -d 'Print metrics for node_exporter'
complete -c nodedescd -n '__fish_seen_subcommand_from audit' -l all -d 'List every adapter'
complete -c nodedescd -n '__fish_seen_subcommand_from audit' -l expect -x -d 'Find the hosts of a list that are missing'
complete -c nodedescd -n '__fish_seen_subcommand_from audit' -l hostlist -d 'Print only the stale hosts, as a list'
complete -c nodedescd -n '__fish_seen_subcommand_from audit' -l prometheus -d 'Print counts for node_exporter'
complete -c nodedescd -n '__fish_seen_subcommand_from audit' -l ask-nodes -d 'Also ask every adapter for its name'
complete -c nodedescd -n '__fish_seen_subcommand_from status audit' -l json -d 'Print JSON'
complete -c nodedescd -n '__fish_seen_subcommand_from preview' -l devices -x -d 'Name these devices'
complete -c nodedescd -n '__fish_seen_subcommand_from preview' -l shared-image -d 'Check that one image can boot many hosts'
complete -c nodedescd -n '__fish_seen_subcommand_from health' -l grace -x -d 'Seconds that a fault may last'
