//! Finding devices in the kernel's RDMA netlink, which lists only those that are fully registered.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;

use netlink_sys::protocols::NETLINK_RDMA;

use super::device::DeviceHandle;
use crate::linux::netlink::Netlink;
use crate::model::{Fault, Text};
use crate::wire::nldev::{self, DeviceInfo};

thread_local! {
    /// A worker reads the list once for all its jobs, and only as far as it is needed.
    static LOOKUP: RefCell<Option<NldevLookup>> = const { RefCell::new(None) };
}

pub(super) fn find(device: &DeviceHandle<'_>) -> Result<DeviceInfo, Fault> {
    LOOKUP.with_borrow_mut(|lookup| {
        let lookup = match lookup {
            Some(lookup) => lookup,
            none => none.insert(NldevLookup::new(device.netlink()?)),
        };
        let name = &device.identity.name;
        while !lookup.devices.contains_key(name) && !lookup.is_complete {
            lookup.read_more().map_err(Fault::cannot("list RDMA devices"))?;
        }
        lookup.devices.get(name).cloned().ok_or(Fault::Unsettled)
    })
}

struct NldevLookup {
    netlink: Netlink,
    dump: Option<Netlink>,
    devices: BTreeMap<Text, DeviceInfo>,
    next_index: u32,
    is_complete: bool,
}

impl NldevLookup {
    fn new(netlink: Netlink) -> NldevLookup {
        NldevLookup { netlink, dump: None, devices: BTreeMap::new(), next_index: 0, is_complete: false }
    }

    /// The kernel walks its list from the start for each device of a dump, which takes quadratic
    /// time. So devices are asked for by index, and a dump serves only to cross gaps in the indices.
    fn read_more(&mut self) -> io::Result<()> {
        let by_index = self.netlink.ask(&nldev::device_request(self.next_index), DeviceInfo::parse);
        let mut found = Vec::from_iter(by_index.ok().flatten());
        while !self.is_complete && found.last().is_none_or(|device| device.index < self.next_index) {
            let dump = match &mut self.dump {
                Some(dump) => dump,
                none => {
                    let dump = Netlink::open(NETLINK_RDMA)?;
                    dump.send(&nldev::devices_request())?;
                    none.insert(dump)
                }
            };
            let goes_on = dump.read_replies(DeviceInfo::parse, &mut found);
            self.is_complete = !matches!(goes_on, Ok(true));
            goes_on?;
        }
        for device in found {
            self.next_index = self.next_index.max(device.index.saturating_add(1));
            self.devices.insert(device.name.clone(), device);
        }
        Ok(())
    }
}
