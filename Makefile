CARGO ?= cargo
TARGET ?= $(shell rustc --print host-tuple)
BINARY := $(or $(CARGO_TARGET_DIR),target)/$(TARGET)/release/nodedescd

.PHONY: binary test lint demo

# Static, so that it runs in an initramfs and asks no glibc version of the host.
# Naming the target keeps procedural macros dynamic.
binary:
	RUSTFLAGS='-C target-feature=+crt-static' $(CARGO) build --locked --release --target $(TARGET)

test: binary
	$(CARGO) test --locked
	tests/lab/setup
	tests/lab/run

lint:
	$(CARGO) fmt --check
	$(CARGO) clippy --locked --all-targets -- -D warnings
	git grep -lE '^(#!.*sh$$|# shellcheck shell=)' | xargs shellcheck --external-sources

demo:
	tests/lab/demo
