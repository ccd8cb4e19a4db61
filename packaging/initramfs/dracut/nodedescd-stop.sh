#!/bin/sh
# Stops nodedescd. The cards keep their names, and the real root's daemon verifies them.
/usr/share/nodedescd/initramfs/control stop
