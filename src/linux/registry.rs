//! Finding devices in the kernel's RDMA netlink, which lists only those that are fully registered.

use std::collections::BTreeMap;
use std::io;

use netlink_sys::protocols::NETLINK_RDMA;

use super::card::{Card, failure};
use super::netlink::Netlink;
use super::sysfs;
use crate::engine::Failure;
use crate::ids::Identity;
use crate::text::Text;
use crate::wire::nldev::{self, Device};

/// One worker's view of the list, read only as far as it is needed.
#[derive(Default)]
pub struct Registry(Option<Listing>);

impl Registry {
    /// The device, unless it is in mid-change or is one that must be left alone.
    pub fn open<'a>(&'a mut self, identity: &'a Identity) -> Result<Card<'a>, Failure> {
        self.open_near(identity, 0)
    }

    /// The same, and at once if `likely_index` is right, however many devices there are.
    pub fn open_near<'a>(&'a mut self, identity: &'a Identity, likely_index: u32) -> Result<Card<'a>, Failure> {
        // Looking first also keeps the netlink socket from loading an ib_core that has just gone.
        if !sysfs::is_current(identity) {
            return Err(Failure::Unsettled);
        }
        let listing = self.read_up_to(&identity.name, likely_index).map_err(failure("cannot list RDMA devices"))?;
        match listing.devices.get(&identity.name) {
            None => Err(Failure::Unsettled),
            Some(device) if device.is_sub_device => Err(Failure::SubDevice),
            Some(device) => Ok(Card { identity, device, netlink: &listing.netlink }),
        }
    }

    fn read_up_to(&mut self, name: &Text, likely_index: u32) -> io::Result<&Listing> {
        let listing = match &mut self.0 {
            Some(listing) => listing,
            none => none.insert(Listing::new(Netlink::open(NETLINK_RDMA)?)),
        };
        if !listing.devices.contains_key(name) && likely_index != listing.next_index {
            listing.add(listing.ask_for(likely_index));
        }
        while !listing.devices.contains_key(name) && !listing.is_complete {
            listing.read_more()?;
        }
        Ok(listing)
    }
}

struct Listing {
    netlink: Netlink,
    dump: Option<Netlink>,
    devices: BTreeMap<Text, Device>,
    next_index: u32,
    is_complete: bool,
}

impl Listing {
    fn new(netlink: Netlink) -> Listing {
        Listing { netlink, dump: None, devices: BTreeMap::new(), next_index: 0, is_complete: false }
    }

    /// The kernel walks its list from the start for each device of a dump, which takes quadratic
    /// time. So devices are asked for by index, and a dump serves only to cross gaps in the indices.
    fn read_more(&mut self) -> io::Result<()> {
        let mut found = Vec::from_iter(self.ask_for(self.next_index));
        while !self.is_complete && found.last().is_none_or(|device| device.index < self.next_index) {
            let dump = match &mut self.dump {
                Some(dump) => dump,
                none => {
                    let dump = Netlink::open(NETLINK_RDMA)?;
                    dump.send(&nldev::devices_request())?;
                    none.insert(dump)
                }
            };
            let goes_on = dump.read_replies(Device::parse, &mut found);
            self.is_complete = !matches!(goes_on, Ok(true));
            goes_on?;
        }
        self.add(found);
        Ok(())
    }

    fn ask_for(&self, index: u32) -> Option<Device> {
        self.netlink.ask(&nldev::device_request(index), Device::parse).ok()?
    }

    fn add(&mut self, found: impl IntoIterator<Item = Device>) {
        for device in found {
            self.next_index = self.next_index.max(device.index.saturating_add(1));
            self.devices.insert(device.name.clone(), device);
        }
    }
}
