# Each distribution's own linter finds no error. Every override has its reason beside it.
lintian --fail-on error --tag-display-limit 0 "$DEB"
HOME=$PWD rpmlint --rpmlintrc "$PROJECT/packaging/rpm/rpmlintrc" "$RPM"
