//! The kernel's events. They only say when to look; what is true is then read.

use std::fs::File;
use std::io;

use netlink_sys::protocols::{NETLINK_KOBJECT_UEVENT, NETLINK_RDMA, NETLINK_ROUTE};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use crate::linux::netlink::Netlink;
use crate::linux::reactor;
use crate::wire::{nldev, route, uevent};

/// The file is always readable, and reports a change as this.
const HOSTNAME_CHANGE: Interest = Interest::PRIORITY;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hints {
    pub hostname: bool,
    /// RDMA devices, or their umad devices.
    pub devices: bool,
    /// Some IPoIB interface, of which only [`Carriers`](super::carriers::Carriers) can tell more.
    pub ipoib: bool,
}

pub struct Subscriptions {
    hostname: AsyncFd<File>,
    uevents: AsyncFd<Netlink>,
    links: AsyncFd<Netlink>,
    monitor: Monitor,
}

enum Monitor {
    Closed,
    Open(AsyncFd<Netlink>),
    /// Kernels before 6.12 have none, and may refuse. Uevents are enough there.
    Refused,
}

impl Subscriptions {
    pub fn open() -> io::Result<Subscriptions> {
        Ok(Subscriptions {
            hostname: reactor::register(File::open("/proc/sys/kernel/hostname")?, HOSTNAME_CHANGE)?,
            uevents: subscribe(NETLINK_KOBJECT_UEVENT, uevent::KERNEL_GROUP)?,
            links: subscribe(NETLINK_ROUTE, route::LINK_GROUP)?,
            monitor: Monitor::Closed,
        })
    }

    /// An RDMA netlink socket pins `ib_core`, and opening one loads it: have one only with a device.
    pub fn set_monitor(&mut self, is_wanted: bool) {
        if !is_wanted {
            self.monitor = Monitor::Closed;
        } else if matches!(self.monitor, Monitor::Closed) {
            self.monitor = subscribe(NETLINK_RDMA, nldev::MONITOR_GROUP).map_or(Monitor::Refused, Monitor::Open);
        }
    }

    /// Returns once [`Subscriptions::drain`] has something to look at.
    pub async fn ready(&self) {
        let monitor = async {
            match &self.monitor {
                Monitor::Open(monitor) => drop(monitor.readable().await),
                Monitor::Closed | Monitor::Refused => std::future::pending().await,
            }
        };
        tokio::select! {
            _ = self.hostname.ready(HOSTNAME_CHANGE) => {}
            _ = self.uevents.readable() => {}
            _ = self.links.readable() => {}
            () = monitor => {}
        }
    }

    /// An overflow counts as every hint that the socket could have given.
    pub fn drain(&self) -> Hints {
        let mut hints = Hints::default();
        let take_change = |_: &File| {
            hints.hostname = true;
            Err::<(), _>(io::ErrorKind::WouldBlock.into())
        };
        self.hostname.try_io(HOSTNAME_CHANGE, take_change).ok();
        drain(&self.uevents, |datagram| hints.devices |= datagram.is_none_or(uevent::tells_of_device));
        drain(&self.links, |datagram| hints.ipoib |= datagram.is_none_or(route::tells_of_ipoib));
        if let Monitor::Open(monitor) = &self.monitor {
            drain(monitor, |datagram| hints.devices |= datagram.is_none_or(nldev::tells_of_device));
        }
        hints
    }
}

fn subscribe(protocol: isize, group: u32) -> io::Result<AsyncFd<Netlink>> {
    reactor::register(Netlink::subscribe(protocol, group)?, Interest::READABLE)
}

fn drain(socket: &AsyncFd<Netlink>, take: impl FnMut(Option<&[u8]>)) {
    socket.try_io(Interest::READABLE, |socket| socket.drain(take)).ok();
}
