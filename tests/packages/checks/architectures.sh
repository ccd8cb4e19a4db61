# A package takes its architecture from its binary, and a binary that fits none is refused. Any program shows that.
"$PROJECT/packaging/need" packages aarch64-unknown-linux-gnu
echo 'int main(void) { return 0; }' >program.c

# make_packages BINARY
make_packages() {
    make -s -C "$PROJECT" packages NODEDESCD="$PWD/$1" DIST="$PWD/dist"
}

aarch64-linux-gnu-gcc -static -o arm64 program.c
make_packages arm64
expect arm64 dpkg-deb --field dist/nodedescd_*_arm64.deb Architecture
matches '^glibc \(= [^)]*\)$' dpkg-deb --field dist/nodedescd_*_arm64.deb Built-Using
expect aarch64 env HOME="$PWD" rpm --query --package --queryformat '%{ARCH}' dist/nodedescd-*.aarch64.rpm

cc -o dynamic program.c
exits 2 make_packages dynamic
matches 'is not static' last_output
exits 2 make_packages program.c
matches 'is not a Linux program' last_output
cc -m32 -c -o i386 program.c
exits 2 make_packages i386
matches '80386, for which there is no package' last_output
