# `make install` keeps to DESTDIR and PREFIX, its files name each other rightly, and `make uninstall` undoes it.
make -s -C "$PROJECT" install DESTDIR="$PWD/stage dir" PREFIX=/opt/fabric NODEDESCD="$BINARY"
cd "stage dir" || exit

expect "" find . -type f -not -path './opt/fabric/*'
cmp "$BINARY" opt/fabric/sbin/nodedescd
exits 1 grep -rIlE '/usr/[a-z/]*nodedescd' .
# The manual pages escape their hyphens.
grep -rIhoE '/opt/fabric/([a-z/-]|\\-)*(\.[a-z]+)?' . | sed 's/\\-/-/g' | sort -u >../named
at_least 3 wc -l <../named
while read -r path; do
    test -e ".$path"
done <../named

make -s -C "$PROJECT" uninstall DESTDIR="$PWD" PREFIX=/opt/fabric
expect "" find . -type f -o -name '*nodedescd*'
