//! An open line to a fabric's subnet administrator.

use std::io::ErrorKind;
use std::time::Duration;

use super::port::{self, ActivePort, unicast};
use super::umad::Agent;
use crate::model::{Fault, Lid, PortError, SaError};
use crate::wire::mad::{self, Class, Mad, ReplyError};
use crate::wire::umad::Address;

/// The well-known GUID of an SA, as the kernel's `update_sm_ah` has it.
const SA_GUID: u128 = 0x0200_0000_0000_0002;

/// What a Get gives when several records match.
pub const TOO_MANY_RECORDS: SaError = SaError::Rejected(0x0400);

pub struct Sa {
    agent: Agent,
    address: Address,
    gid: [u8; 16],
}

impl Sa {
    pub fn open(port: &ActivePort<'_>) -> Result<Sa, PortError> {
        let (device, number) = (&port.device, port.port.number);
        let agent = port::checked(device, Agent::open(device, number, Class::ADMINISTRATION))?;
        // Limited membership will do, since the SM's port is a full member.
        let default_partition = port.partition_keys().position(|key| key == "0xffff" || key == "0x7fff");
        Ok(Sa {
            agent,
            address: Address {
                lid: unicast(port.port.attachment.sm_lid)?,
                service_level: device.port_attribute(number, "sm_sl")?.parse().unwrap_or(0),
                p_key_index: default_partition.map_or(0, |index| index as u16),
                gid: None,
            },
            gid: ((u128::from(port.subnet_prefix) << 64) | SA_GUID).to_be_bytes(),
        })
    }

    /// Sends `request` once.
    pub fn exchange<Record>(
        &mut self,
        request: &Mad,
        timeout: Duration,
        parse: impl Fn(&[u8]) -> Result<Record, ReplyError>,
    ) -> Result<Record, SaError> {
        let mut reply = self.agent.exchange(self.address, request, timeout);
        // This refusal is the only sign, outside uverbs, that a port needs a GRH.
        if self.address.gid.is_none() && reply.as_ref().is_err_and(|error| error.kind() == ErrorKind::InvalidInput) {
            self.address.gid = Some(self.gid);
            reply = self.agent.exchange(self.address, request, timeout);
        }
        let reply = reply.map_err(Fault::cannot("ask the SA"))?.ok_or(SaError::Silent)?;
        parse(&reply).map_err(|error| match error {
            ReplyError::Status(mad::STATUS_NO_RECORDS) => SaError::NoRecord,
            ReplyError::Status(mad::STATUS_BUSY | mad::STATUS_NO_RESOURCES) => SaError::Busy,
            ReplyError::Status(mad::STATUS_UNSUPPORTED) => SaError::NoSm(Lid(self.address.lid.into())),
            ReplyError::Status(status) => SaError::Rejected(status),
            ReplyError::Truncated => Fault::System(error.to_string()).into(),
        })
    }
}
