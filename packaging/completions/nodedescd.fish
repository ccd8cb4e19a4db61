# The program writes its own completions, so they always match it.
/usr/sbin/nodedescd packaging completions fish | source
