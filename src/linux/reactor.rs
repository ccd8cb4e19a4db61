//! Having the runtime tell when a descriptor is ready. Readiness is edge-triggered, so read each to `WouldBlock`.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;

use inotify::Inotify;
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use super::netlink::Netlink;

/// It owns one descriptor, and neither closes nor changes it until it is dropped.
pub(super) trait OwnsDescriptor: AsRawFd {}

impl OwnsDescriptor for File {}
impl OwnsDescriptor for Inotify {}
impl OwnsDescriptor for Netlink {}

pub(super) fn register<T: OwnsDescriptor>(owner: T, interest: Interest) -> io::Result<AsyncFd<T>> {
    // SAFETY: the descriptor stays open and the same while the `AsyncFd` holds its owner, which nothing here replaces.
    Ok(unsafe { AsyncFd::register_with_interest(owner, interest) }?)
}
