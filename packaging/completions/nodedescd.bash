# shellcheck shell=bash
# The program writes its own completions, so they always match it.
eval "$(/usr/sbin/nodedescd packaging completions bash)"
