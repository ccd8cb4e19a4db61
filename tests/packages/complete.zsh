# Prints what zsh offers at the end of a line: zsh -f complete.zsh COMPLETION_FILE LINE
# Completion runs only in a terminal, so this types at another zsh, whose compadd also writes to a file.
mkdir -p functions
cp $1 functions/_nodedescd
cat >setup.zsh <<'END'
fpath=($PWD/functions $fpath)
autoload -U compinit && compinit -u -D
compadd() {
    local -a found
    [[ ${@[1,(i)(-|--)]} == *-[OAD]\ * ]] || { builtin compadd -A found "$@"; print -l -- $found >>offered }
    builtin compadd "$@"
}
finish() { zle complete-word; exit }
zle -N finish
bindkey '^I' finish
print "set"up done
END
: >offered
zmodload zsh/zpty
zpty shell TERM=xterm zsh -f -i
zpty -w shell 'source ./setup.zsh'
zpty -r shell seen '*setup done*'
zpty -w -n shell "$2"$'\t'
zpty -r shell >/dev/null
grep . offered
