//! One look at this host's devices and ports, for the commands that change nothing.

use super::card::Card;
use super::errand::Errand;
use super::fabric::ActivePort;
use super::registry::Registry;
use super::sysfs;
use crate::engine::{Failure, Link, PortState};
use crate::exit::Fatal;
use crate::ids::{Identity, PortNumber};
use crate::report::Progress;

pub struct Device {
    pub identity: Identity,
    pub ports: Result<Vec<(PortNumber, PortState)>, Failure>,
}

/// In the order of `status`, and without SMI sub-devices, which are no cards of their own.
pub fn devices(progress: &mut Progress) -> Result<Vec<Device>, Fatal> {
    let listed = sysfs::list().map_err(Fatal::cannot("list RDMA devices"))?;
    let mut identities: Vec<Identity> = listed.into_iter().filter_map(|(id, name)| sysfs::identify(id, name)).collect();
    identities.sort_by_cached_key(|identity| (identity.name.as_bytes().len(), identity.name.clone()));
    let ports = Errand::to_cards("reading the ports")
        .run(&identities, progress, |identity, registry| registry.open(identity)?.ports());
    let devices = identities.into_iter().zip(ports).map(|(identity, ports)| Device { identity, ports });
    Ok(devices.filter(|device| device.ports != Err(Failure::SubDevice)).collect())
}

/// A port that was Active at the survey, and so a way into a fabric.
#[derive(Clone, Copy)]
pub struct Entrance<'a> {
    pub device: &'a Identity,
    pub number: PortNumber,
    pub link: Link,
}

impl<'a> Entrance<'a> {
    /// `None` for a port that is down or Ethernet, and so leads to no SM.
    pub fn of(device: &'a Identity, number: PortNumber, state: &PortState) -> Option<Result<Entrance<'a>, Failure>> {
        match state {
            PortState::Ethernet | PortState::Down => None,
            PortState::Waiting => Some(Err(Failure::System("no SM has made the port Active".to_owned()))),
            PortState::Unreadable(failure) => Some(Err(failure.clone())),
            &PortState::Active(link) => Some(Ok(Entrance { device, number, link })),
        }
    }

    /// Only workers call.
    pub fn enter<Reply>(
        &self,
        registry: &mut Registry,
        call: impl FnOnce(&Card<'_>, &ActivePort<'_>) -> Result<Reply, Failure>,
    ) -> Result<Reply, Failure> {
        let card = registry.open(self.device)?;
        call(&card, &ActivePort::open(&card, self.number, self.link)?)
    }
}
