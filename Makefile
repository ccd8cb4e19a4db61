CARGO ?= cargo
PREFIX ?= /usr/local
# `sudo make install` may have no rustc on its path.
TARGET ?= $(or $(shell rustc --print host-tuple 2>/dev/null),$(shell uname -m)-unknown-linux-gnu)
DIST ?= dist
BINARY := $(or $(CARGO_TARGET_DIR),target)/$(TARGET)/release/nodedescd
# NODEDESCD names a static binary to use in place of a fresh one.
PROGRAM := $(or $(NODEDESCD),$(BINARY))
FRESH_PROGRAM := $(if $(NODEDESCD),,binary)
export CARGO

.PHONY: binary install uninstall package-tools packages srpm image test test-unit test-lab test-packages lint demo bench
.NOTPARALLEL:

binary:
	packaging/compile $(TARGET)

# This builds only if nothing has been built, so that root need not run cargo.
install: $(if $(wildcard $(PROGRAM)),,binary)
	DESTDIR='$(DESTDIR)' PREFIX='$(PREFIX)' packaging/install '$(PROGRAM)'

uninstall:
	DESTDIR='$(DESTDIR)' PREFIX='$(PREFIX)' packaging/uninstall

# Ahead of the binary, so that a host hears at once of all that it lacks.
package-tools:
	@packaging/need packages $(TARGET)

packages: package-tools $(FRESH_PROGRAM)
	rm -f '$(DIST)'/nodedescd*.deb '$(DIST)'/nodedescd*.rpm
	packaging/build '$(PROGRAM)' '$(DIST)'

srpm:
	rm -f '$(DIST)'/source/nodedescd*.src.rpm
	packaging/srpm '$(DIST)/source'

image: $(FRESH_PROGRAM)
	rm -f '$(DIST)'/nodedescd*.oci.tar
	packaging/image '$(PROGRAM)' '$(DIST)'

test: test-unit test-lab test-packages

test-unit:
	$(CARGO) test --locked

test-lab: $(FRESH_PROGRAM)
	NODEDESCD='$(PROGRAM)' tests/lab/run
	NODEDESCD='$(PROGRAM)' tests/promtool/run

test-packages: packages
	NODEDESCD='$(PROGRAM)' tests/packages/run

lint:
	@command -v shellcheck >/dev/null || bash -c '. packaging/tools.sh && need_packages shellcheck'
	$(CARGO) fmt --check
	$(CARGO) clippy --locked --all-targets -- -D warnings
	{ git ls-files '*.sh'; git grep -lE '^(#!.*sh$$|# shellcheck shell=)'; } \
		| sort -u | xargs shellcheck --external-sources

demo:
	tests/lab/demo

bench: binary
	benches/run
