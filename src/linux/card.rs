//! The calls that reach a card's firmware. Any of them can block for a minute: only workers call.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::PathBuf;

use netlink_sys::protocols::NETLINK_RDMA;

use super::netlink::Netlink;
use super::sysfs;
use crate::engine::{Failure, Link, PortState};
use crate::ids::{Identity, Lid, PortNumber};
use crate::naming::Description;
use crate::text::Text;
use crate::wire::nldev::{self, State};

/// The kernel's list of devices that are fully registered, read once and only when needed.
#[derive(Default)]
pub struct Registry(Option<(Netlink, BTreeMap<Text, nldev::Device>)>);

impl Registry {
    /// The device, unless it is in mid-change or is one that must be left alone.
    pub fn open<'a>(&'a mut self, identity: &'a Identity) -> Result<Card<'a>, Failure> {
        // Looking first also keeps the netlink socket from loading an ib_core that has just gone.
        if !sysfs::is_current(identity) {
            return Err(Failure::Unsettled);
        }
        let (netlink, devices) = match &mut self.0 {
            Some(listed) => listed,
            unlisted => unlisted.insert(list().map_err(failure("cannot list RDMA devices"))?),
        };
        match devices.get(&identity.name) {
            None => Err(Failure::Unsettled),
            Some(device) if device.is_sub_device => Err(Failure::SubDevice),
            Some(device) => Ok(Card { identity, device, netlink }),
        }
    }
}

fn list() -> io::Result<(Netlink, BTreeMap<Text, nldev::Device>)> {
    let netlink = Netlink::open(NETLINK_RDMA)?;
    let devices = netlink.ask(&nldev::devices_request(), nldev::Device::parse)?;
    Ok((netlink, devices.into_iter().map(|device| (device.name.clone(), device)).collect()))
}

pub struct Card<'a> {
    pub identity: &'a Identity,
    pub device: &'a nldev::Device,
    netlink: &'a Netlink,
}

impl Card<'_> {
    pub fn write(&self, text: &Description) -> Result<(), Failure> {
        let opened = OpenOptions::new().write(true).open(sysfs::description_path(self.identity));
        // The name may have passed to another card, which must not get this one's text.
        self.check_current()?;
        // sysfs takes up to a page in one call, so this is a single write.
        let written = opened.and_then(|mut file| file.write_all(text.as_str().as_bytes()));
        match (written, sysfs::read_description(self.identity)) {
            (Err(error), _) if error.raw_os_error() == Some(libc::EOPNOTSUPP) => Err(Failure::ReadOnly),
            (Err(_), None) => Err(Failure::Unsettled),
            (Err(error), _) => Err(Failure::System(error.to_string())),
            (Ok(()), Some(held)) if !text.matches(&held) => Err(Failure::NotStored),
            (Ok(()), _) => Ok(()),
        }
    }

    pub fn ports(&self) -> Result<Vec<(PortNumber, PortState)>, Failure> {
        let entries = fs::read_dir(sysfs::directory(&self.identity.name).join("ports")).or(Err(Failure::Unsettled))?;
        let mut numbers: Vec<PortNumber> =
            entries.flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
        numbers.sort_unstable();
        let states = numbers
            .into_iter()
            .map(|number| (number, self.port_state(number).unwrap_or_else(PortState::Unreadable)))
            .collect();
        self.check_current().map(|()| states)
    }

    fn port_state(&self, number: PortNumber) -> Result<PortState, Failure> {
        if self.port_attribute(number, "link_layer")? != "InfiniBand" {
            return Ok(PortState::Ethernet);
        }
        self.query_port(number).map(state_of)
    }

    pub fn query_port(&self, number: PortNumber) -> Result<nldev::Port, Failure> {
        let replies = self.netlink.ask(&nldev::port_request(self.device.index, number), nldev::Port::parse);
        let port = replies.and_then(|mut ports| ports.pop().ok_or(io::ErrorKind::InvalidData.into()));
        port.map_err(failure("cannot read the port"))
    }

    pub fn port_attribute(&self, number: PortNumber, name: &str) -> Result<String, Failure> {
        sysfs::read_attribute(&self.port_directory(number).join(name)).map_err(failure("cannot read the port"))
    }

    fn port_directory(&self, number: PortNumber) -> PathBuf {
        sysfs::directory(&self.identity.name).join(format!("ports/{number}"))
    }

    pub fn check_current(&self) -> Result<(), Failure> {
        sysfs::is_current(self.identity).then_some(()).ok_or(Failure::Unsettled)
    }
}

pub fn state_of(port: nldev::Port) -> PortState {
    let nldev::Port { lid, lmc, sm_lid, .. } = port;
    match port.state {
        State::Down => PortState::Down,
        // A trap from LID 0 would make OpenSM sweep the fabric.
        State::Active if lid != Lid(0) && sm_lid != Lid(0) => PortState::Active(Link { lid, lmc, sm_lid }),
        State::Active | State::Initializing => PortState::Waiting,
    }
}

/// For `map_err`: a system error, with what was being done.
pub fn failure(doing: &str) -> impl Fn(io::Error) -> Failure {
    move |error| Failure::System(format!("{doing}: {error}"))
}
