//! The kernel's events. They only say when to look; what is true is then read.

use std::fs::File;
use std::io;

use netlink_sys::protocols::{NETLINK_KOBJECT_UEVENT, NETLINK_RDMA, NETLINK_ROUTE};
use rustix::event::{PollFd, PollFlags};

use super::netlink::Netlink;
use crate::wire::uevent::{self, Uevent};
use crate::wire::{nldev, route};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hints {
    pub devices: bool,
    pub umad: bool,
    pub links: bool,
}

pub struct Subscriptions {
    hostname: File,
    uevents: Netlink,
    links: Netlink,
    /// Kernels before 6.12 have no monitor, and may refuse. Uevents are enough there.
    monitor: Option<io::Result<Netlink>>,
}

impl Subscriptions {
    pub fn open() -> io::Result<Subscriptions> {
        Ok(Subscriptions {
            hostname: File::open("/proc/sys/kernel/hostname")?,
            uevents: Netlink::subscribe(NETLINK_KOBJECT_UEVENT, uevent::KERNEL_GROUP)?,
            links: Netlink::subscribe(NETLINK_ROUTE, route::LINK_GROUP)?,
            monitor: None,
        })
    }

    /// An RDMA netlink socket pins `ib_core`, and opening one loads it: have one only with a device.
    pub fn follow_devices(&mut self, any_exist: bool) {
        if !any_exist {
            self.monitor = None;
        } else if self.monitor.is_none() {
            self.monitor = Some(Netlink::subscribe(NETLINK_RDMA, nldev::MONITOR_GROUP));
        }
    }

    fn monitor(&self) -> Option<&Netlink> {
        self.monitor.as_ref()?.as_ref().ok()
    }

    /// Ready when the hostname has changed. Polling it takes the event.
    pub fn hostname(&self) -> PollFd<'_> {
        PollFd::new(&self.hostname, PollFlags::PRI)
    }

    pub fn sockets(&self) -> impl Iterator<Item = PollFd<'_>> {
        [&self.uevents, &self.links].into_iter().chain(self.monitor()).map(|socket| PollFd::new(socket, PollFlags::IN))
    }

    /// An overflow counts as every hint that the socket could have given.
    pub fn drain(&self) -> Hints {
        let mut hints = Hints::default();
        let uevents_lost = self.uevents.drain(|datagram| match Uevent::parse(datagram) {
            Some(Uevent::Device) => hints.devices = true,
            Some(Uevent::UmadAdded) => hints.umad = true,
            None => {}
        });
        let links_lost = self.links.drain(|datagram| hints.links |= route::tells_of_ipoib(datagram));
        let monitor_lost = self
            .monitor()
            .is_some_and(|monitor| monitor.drain(|datagram| hints.devices |= nldev::tells_of_device(datagram)));
        Hints {
            devices: hints.devices || uevents_lost || monitor_lost,
            umad: hints.umad || uevents_lost,
            links: hints.links || links_lost,
        }
    }
}
