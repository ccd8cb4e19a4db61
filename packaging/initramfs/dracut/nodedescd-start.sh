#!/bin/sh
# Starts nodedescd, ahead of the drivers, in an image without systemd.
/usr/share/nodedescd/initramfs/control start
