# shellcheck shell=bash
# Filling in the files under deb/ and rpm/. Source it in this directory, after host.sh and with $release set.

version=$(manifest_value version)
# Whoever builds a package answers for it.
email=$(git config user.email 2>/dev/null || echo "$(id -un)@build.invalid")
maintainer=${MAINTAINER:-"$(git config user.name 2>/dev/null || echo "Local builder") <$email>"}
SOURCE_DATE_EPOCH=$(source_date)
export SOURCE_DATE_EPOCH

# render TEMPLATE [NAME=VALUE...]: fills in each @NAME@, and puts a file in place of each "#include FILE".
render() {
    local text pair
    text=$(awk -v template="$1" '!/^#include / { print; next }
        {
            while ((getline line <$2) > 0) {
                # rpm would take a % in a script for the start of a macro.
                if (template ~ /\.spec$/) gsub(/%/, "%%", line)
                if (line !~ /shellcheck/) print line
            }
            close($2)
        }' "$1")
    shift
    for pair in "VERSION=$version" "RELEASE=${release:?}" "MAINTAINER=$maintainer" "$@"; do
        text=${text//"@${pair%%=*}@"/"${pair#*=}"}
    done
    printf '%s\n' "$text"
}

build_date() {
    LC_ALL=C date --utc --date="@$SOURCE_DATE_EPOCH" "$@"
}

# build_from_spec DIRECTORY RPMBUILD_OPTION...: works in DIRECTORY, where Debian's rpm also keeps its database.
build_from_spec() {
    render rpm/nodedescd.spec "DATE=$(build_date '+%a %b %d %Y')" "RUST=$(manifest_value rust-version)" \
        >"$1/nodedescd.spec"
    rpmbuild --quiet --nodeps --dbpath "$1/database" --define "_topdir $1" --define '_buildhost localhost' \
        --define "_rpmdir $1/RPMS" --define "_srcrpmdir $1/SRPMS" --define "_sourcedir $1" "${@:2}" "$1/nodedescd.spec"
}
