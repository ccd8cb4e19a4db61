//! The calls that reach a card's firmware. Any of them can block for a minute: only workers call.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::PathBuf;

use super::netlink::Netlink;
use super::sysfs;
use crate::engine::{Failure, Link, PortState};
use crate::ids::{Identity, Lid, PortNumber};
use crate::naming::Description;
use crate::wire::nldev::{self, State};

pub struct Card<'a> {
    pub identity: &'a Identity,
    pub device: &'a nldev::Device,
    pub(super) netlink: &'a Netlink,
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
        let reply = self.netlink.ask(&nldev::port_request(self.device.index, number), nldev::Port::parse);
        let port = reply.and_then(|port| port.ok_or(io::ErrorKind::InvalidData.into()));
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
