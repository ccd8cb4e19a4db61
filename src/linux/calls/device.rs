//! The calls that reach a card's firmware.

use std::fs::{self, OpenOptions};
use std::io::{self, Write as _};
use std::path::PathBuf;

use netlink_sys::protocols::NETLINK_RDMA;

use crate::linux::netlink::Netlink;
use crate::linux::pool::Worker;
use crate::linux::sysfs;
use crate::model::{Fault, Identity, PortNumber, PortState, Traits, Write, WriteError};
use crate::wire::nldev::{self, PortInfo};

#[derive(Clone, Copy)]
pub struct DeviceHandle<'a> {
    pub(super) worker: &'a Worker,
    pub identity: &'a Identity,
}

impl<'a> DeviceHandle<'a> {
    pub fn new(worker: &'a Worker, identity: &'a Identity) -> DeviceHandle<'a> {
        DeviceHandle { worker, identity }
    }

    pub fn write(&self, write: &Write) -> Result<(), WriteError> {
        let path = sysfs::description_path(&self.worker.root, self.identity);
        let opened = OpenOptions::new().read(true).write(true).open(&path);
        // The name may have passed to another card, which must not get this one's text.
        self.check_current()?;
        let mut file = opened.map_err(Fault::cannot(format_args!("open {}", path.display())))?;
        let mut texts = write.variant.iter().chain([&write.text]);
        // sysfs takes up to a page in one call, and each write replaces all the text.
        let written = texts.try_for_each(|text| file.write_all(text.as_bytes()));
        match (written, sysfs::description_in(&file)) {
            (Err(error), _) if error.raw_os_error() == Some(libc::EOPNOTSUPP) => Err(WriteError::ReadOnly),
            (Err(_), _) if self.check_current().is_err() => Err(Fault::Unsettled.into()),
            (Err(error), _) => Err(WriteError::Failed(error.to_string())),
            (Ok(()), Ok(held)) if held != write.text => Err(WriteError::NotStored),
            (Ok(()), _) => Ok(()),
        }
    }

    pub fn read_ports(&self, traits: &Traits) -> Result<Vec<(PortNumber, PortState)>, Fault> {
        let netlink = self.netlink()?;
        let read = |&number: &PortNumber| {
            (number, query_port(&netlink, traits, number).map_or_else(PortState::Unreadable, |port| port.state))
        };
        let states = traits.infiniband_ports.iter().map(read).collect();
        self.check_current()?;
        Ok(states)
    }

    pub(super) fn netlink(&self) -> Result<Netlink, Fault> {
        // Looking first keeps the socket from loading an ib_core that has just gone.
        self.check_current()?;
        Netlink::open(NETLINK_RDMA).map_err(Fault::cannot("open RDMA netlink"))
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        sysfs::directory(&self.worker.root, &self.identity.name).join(name)
    }

    pub fn attribute(&self, name: &str) -> Result<String, Fault> {
        let path = self.path(name);
        Ok(fs::read_to_string(&path).map_err(sysfs::cannot_read(&path))?.trim_end().to_owned())
    }

    pub fn port_attribute(&self, number: PortNumber, name: &str) -> Result<String, Fault> {
        self.attribute(&format!("ports/{number}/{name}"))
    }

    pub(super) fn check_current(&self) -> Result<(), Fault> {
        sysfs::check_current(&self.worker.root, self.identity)
    }
}

pub(super) fn query_port(netlink: &Netlink, traits: &Traits, number: PortNumber) -> Result<PortInfo, Fault> {
    let reply = netlink.ask(&nldev::port_request(traits.index.ok_or(Fault::Unsettled)?, number), PortInfo::parse);
    reply.and_then(|port| port.ok_or(io::ErrorKind::InvalidData.into())).map_err(Fault::cannot("read the port"))
}
