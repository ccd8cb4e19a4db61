//! The calls that reach a card's firmware.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write as _};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use netlink_sys::protocols::NETLINK_RDMA;

use crate::linux::netlink::Netlink;
use crate::linux::pool::Worker;
use crate::linux::sysfs::{self, DESCRIPTION};
use crate::model::{Fault, Identity, PortNumber, PortState, Properties, Text, Write, WriteError};
use crate::wire::nldev::{self, PortInfo};

pub struct DeviceHandle<'a> {
    pub(super) worker: &'a Worker,
    pub identity: &'a Identity,
}

impl<'a> DeviceHandle<'a> {
    pub fn new(worker: &'a Worker, identity: &'a Identity) -> DeviceHandle<'a> {
        DeviceHandle { worker, identity }
    }

    pub fn write(&self, write: &Write) -> Result<(), WriteError> {
        let opened = File::options().read(true).write(true).open(self.path(DESCRIPTION));
        // The name may have passed to another card, which must not get this one's text.
        self.check_current()?;
        let cannot_open = |error| Fault::System(format!("cannot open {}: {error}", self.path(DESCRIPTION).display()));
        let mut file = opened.map_err(cannot_open)?;
        let mut texts = write.variant.iter().chain([&write.text]);
        // sysfs takes up to a page in one call, and each write replaces all the text.
        let written = texts.try_for_each(|text| file.write_all(text.as_bytes()));
        match (written, sysfs::read_attribute(&file)) {
            (Err(error), _) if error.raw_os_error() == Some(libc::EOPNOTSUPP) => Err(WriteError::ReadOnly),
            (Err(_), _) if self.check_current().is_err() => Err(Fault::Unsettled.into()),
            (Err(error), _) => Err(WriteError::Failed(error.to_string())),
            (Ok(()), Ok(held)) if held != write.text => Err(WriteError::NotStored),
            (Ok(()), _) => Ok(()),
        }
    }

    pub fn read_ports(&self, properties: &Properties) -> Result<Vec<(PortNumber, PortState)>, Fault> {
        let netlink = self.netlink()?;
        let read = |&number: &PortNumber| {
            (number, query_port(&netlink, properties, number).map_or_else(PortState::Unreadable, |port| port.state))
        };
        let states = properties.infiniband_ports.iter().map(read).collect();
        self.check_current()?;
        Ok(states)
    }

    pub(super) fn netlink(&self) -> Result<Netlink, Fault> {
        // Looking first keeps the socket from loading an ib_core that has just gone.
        self.check_current()?;
        Netlink::open(NETLINK_RDMA).map_err(Fault::cannot("open RDMA netlink"))
    }

    /// By the device's name, which may pass to another card: see [`DeviceHandle::check_current`].
    pub(super) fn path(&self, name: &str) -> PathBuf {
        sysfs::directory(&self.worker.root, &self.identity.name).join(name)
    }

    pub(super) fn cannot_read(&self, name: &str, error: impl Display) -> Fault {
        sysfs::cannot_read(&self.path(name), error)
    }

    pub(super) fn entries(&self, name: &str) -> io::Result<impl Iterator<Item = Text> + use<>> {
        Ok(fs::read_dir(self.path(name))?.flatten().map(|entry| Text::new(entry.file_name().as_bytes())))
    }

    pub(super) fn text(&self, name: &str) -> io::Result<Text> {
        sysfs::read_attribute(&File::open(self.path(name))?)
    }

    pub fn attribute(&self, name: &str) -> Result<String, Fault> {
        let text = self.text(name).map_err(|error| self.cannot_read(name, error))?;
        Ok(text.to_string_lossy().trim_end().to_owned())
    }

    /// The last part of where a link leads.
    pub(super) fn link(&self, name: &str) -> Option<Text> {
        Some(Text::new(fs::read_link(self.path(name)).ok()?.file_name()?.as_bytes()))
    }

    pub fn port_attribute(&self, number: PortNumber, name: &str) -> Result<String, Fault> {
        self.attribute(&format!("ports/{number}/{name}"))
    }

    pub(super) fn check_current(&self) -> Result<(), Fault> {
        sysfs::check_current(&self.worker.root, self.identity)
    }
}

pub(super) fn query_port(netlink: &Netlink, properties: &Properties, number: PortNumber) -> Result<PortInfo, Fault> {
    let reply = netlink.ask(&nldev::port_request(properties.index.ok_or(Fault::Unsettled)?, number), PortInfo::parse);
    reply.and_then(|port| port.ok_or(io::ErrorKind::InvalidData.into())).map_err(Fault::cannot("read the port"))
}
