#compdef nodedescd
# The program writes its own completions, so they always match it. They replace this function.
unfunction _nodedescd
eval "$(/usr/sbin/nodedescd packaging completions zsh)"
_nodedescd "$@"
