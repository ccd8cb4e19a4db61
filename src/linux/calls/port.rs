//! Sending from one Active port, on that port's own fabric.

use std::io::{self, ErrorKind};

use super::device::{self, DeviceHandle};
use super::umad::Agent;
use crate::linux::pool::Worker;
use crate::model::{Adapter, Fault, Guid, Lid, LocalPort, PortError, PortNumber, PortState, SmpError};
use crate::wire::mad::Class;
use crate::wire::trap;
use crate::wire::umad::Address;

/// An Active port, freshly read.
pub struct ActivePort<'a> {
    pub(super) device: DeviceHandle<'a>,
    pub port: &'a LocalPort,
    pub guid: Guid,
    pub(super) subnet_prefix: u64,
    /// As the driver shows it, which for a multi-plane card is not as the SM has it.
    pub capability_mask: u32,
}

impl<'a> ActivePort<'a> {
    /// Fails unless the port is still attached as it was.
    pub fn open(worker: &'a Worker, port: &'a LocalPort) -> Result<ActivePort<'a>, PortError> {
        let device = DeviceHandle::new(worker, &port.adapter.identity);
        let info = device::query_port(&device.netlink()?, &port.adapter.properties, port.number)?;
        if info.state != PortState::Active(port.attachment) {
            return Err(PortError::Moved);
        }
        let gid = device.port_attribute(port.number, "gids/0")?.replace(':', "");
        let gid = u128::from_str_radix(&gid, 16).or(Err(PortError::Moved))?;
        let (subnet_prefix, guid) = ((gid >> 64) as u64, Guid(gid as u64));
        Ok(ActivePort { device, port, guid, subnet_prefix, capability_mask: info.capability_mask })
    }

    /// A multi-plane card's QP0 is on its SMI sub-device, whose first plane serves.
    pub fn send_trap(&self, capability_mask: u32, smi: Option<&Adapter>) -> Result<(), SmpError> {
        let agent = match smi {
            Some(smi) => {
                let planes =
                    smi.properties.infiniband_ports.len() / self.port.adapter.properties.infiniband_ports.len().max(1);
                let number = self.port.number.saturating_sub(1) * planes as PortNumber + 1;
                subnet_agent(&DeviceHandle::new(self.device.worker, &smi.identity), number)?
            }
            None => subnet_agent(&self.device, self.port.number)?,
        };
        let to = Address { lid: unicast(self.port.attachment.sm_lid)?, ..Address::default() };
        let trap = trap::description_changed(unicast(self.port.attachment.lid)?, capability_mask, fastrand::u32(..));
        agent.send(to, &trap).map_err(smp_error("send the trap"))
    }

    /// The P_Key table, read only as far as it is needed: each entry is a firmware call.
    pub(super) fn partition_keys(&self) -> impl Iterator<Item = String> {
        (0..=u16::MAX).map_while(|index| self.device.port_attribute(self.port.number, &format!("pkeys/{index}")).ok())
    }

    /// Whether the port is a full member of the default partition, to which the SA shows every node.
    pub fn sees_everything(&self) -> bool {
        self.partition_keys().any(|key| key == "0xffff")
    }
}

pub(super) fn subnet_agent(device: &DeviceHandle<'_>, number: PortNumber) -> Result<Agent, SmpError> {
    match Agent::open(device, number, Class::SUBNET) {
        Err(error) if error.raw_os_error() == Some(libc::EPROTONOSUPPORT) => Err(SmpError::NoQp0),
        opened => Ok(checked(device, opened)?),
    }
}

/// The agent that was opened by the device's name, if that still led to the device.
pub(super) fn checked(device: &DeviceHandle<'_>, opened: io::Result<Agent>) -> Result<Agent, PortError> {
    device.check_current()?;
    opened.map_err(|error| match error.kind() {
        ErrorKind::NotFound => PortError::NoUmad,
        ErrorKind::PermissionDenied => PortError::NotRoot,
        _ => Fault::cannot("open umad")(error).into(),
    })
}

/// A virtual function registers for QP0, and is refused only when it sends.
pub(super) fn smp_error(action: &str) -> impl FnOnce(io::Error) -> SmpError {
    move |error| match error.kind() {
        ErrorKind::PermissionDenied | ErrorKind::InvalidInput => SmpError::NoQp0,
        _ => Fault::cannot(action)(error).into(),
    }
}

pub fn unicast(lid: Lid) -> Result<u16, Fault> {
    lid.0.try_into().map_err(|_| Fault::System(format!("LID {lid} does not fit an InfiniBand query")))
}
