CARGO ?= cargo
PREFIX ?= /usr/local
# `sudo make install` may have no rustc on its path.
TARGET ?= $(or $(shell rustc --print host-tuple 2>/dev/null),$(shell uname -m)-unknown-linux-gnu)
DIST ?= dist
binary_for = $(or $(CARGO_TARGET_DIR),target)/$(1)/release/nodedescd
# NODEDESCD names a static binary to use in place of a fresh one.
PROGRAM := $(or $(NODEDESCD),$(call binary_for,$(TARGET)))
FRESH_PROGRAM := $(if $(NODEDESCD),,binary)
ARM64 := aarch64-unknown-linux-gnu
PLATFORMS := NODEDESCD='$(PROGRAM)' NODEDESCD_ARM64='$(or $(NODEDESCD_ARM64),$(call binary_for,$(ARM64)))' \
	tests/platforms/run
# Those that rest on the kernel's events, netlink or sysfs, and so on its version.
KERNEL_SCENARIOS := devices-come-and-go dual-port event-flood failover hostname-change hot-plug hung-cards lab-devices \
	late-umad no-devices not-root other-link-layers rival-writers soft-roce status-and-once two-fabrics unload \
	unreadable-cards unusual-ports verbose-links
export CARGO

.PHONY: binary install uninstall package-tools packages srpm image arm64-packages
.PHONY: test test-unit test-lab test-packages test-platforms test-platforms-short lint demo bench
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

# For the tests. Few hosts have Rust's library for arm64, and the oldest Rust comes with it.
arm64-packages:
	$(if $(NODEDESCD_ARM64),,oldest=$$(tests/oldest-rust) && PATH="$$oldest:$$PATH") \
		$(MAKE) packages TARGET=$(ARM64) DIST=dist/arm64 NODEDESCD='$(NODEDESCD_ARM64)'

test: test-unit test-lab test-packages test-platforms-short

test-unit:
	$(CARGO) test --locked

test-lab: $(FRESH_PROGRAM)
	NODEDESCD='$(PROGRAM)' tests/lab/run --kernel 6.12
	NODEDESCD='$(PROGRAM)' tests/lab/run --kernel 6.1 $(KERNEL_SCENARIOS)
	NODEDESCD='$(PROGRAM)' tests/promtool/run
	NODEDESCD='$(PROGRAM)' tests/inventory/run

test-packages: packages
	NODEDESCD='$(PROGRAM)' tests/packages/run

test-platforms-short: packages arm64-packages
	$(PLATFORMS) --short

test-platforms: packages arm64-packages
	$(PLATFORMS)
	NODEDESCD='$(PROGRAM)' tests/lab/run --kernel 6.1
	NODEDESCD='$(PROGRAM)' tests/packages/run slow/source-rpm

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
