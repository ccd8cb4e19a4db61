//! Talking to the SM of one port, on that port's own fabric. Only workers call.

use std::io::{self, ErrorKind};
use std::time::Duration;

use super::card::{Card, failure, state_of};
use super::umad::Agent;
use super::{clock, run_dir};
use crate::engine::{Failure, Link, Outcome, PortState, Reply, SA_TIMEOUT};
use crate::ids::{Guid, Lid, PortNumber};
use crate::wire::mad::{self, Class, Mad, ReplyError};
use crate::wire::node_record::NodeRecord;
use crate::wire::umad::Address;
use crate::wire::{nldev, trap};

/// An Active port, freshly read.
pub struct ActivePort<'a> {
    card: &'a Card<'a>,
    number: PortNumber,
    reading: nldev::Port,
    subnet_prefix: u64,
    pub guid: Guid,
}

impl<'a> ActivePort<'a> {
    /// Fails unless the port is still on `link`.
    pub fn open(card: &'a Card<'a>, number: PortNumber, link: Link) -> Result<ActivePort<'a>, Failure> {
        let reading = card.query_port(number)?;
        if state_of(reading) != PortState::Active(link) {
            return Err(Failure::LinkChanged);
        }
        let gid = u128::from_str_radix(&card.port_attribute(number, "gids/0")?.replace(':', ""), 16)
            .or(Err(Failure::LinkChanged))?;
        Ok(ActivePort { card, number, reading, subnet_prefix: (gid >> 64) as u64, guid: Guid(gid as u64) })
    }

    /// What the SA holds as this port's node description.
    pub fn ask(&self, tolerance: Option<Duration>, diagnose: bool) -> Outcome {
        let mut sa = self.sa()?;
        if let Some(tolerance) = tolerance
            && sa.probe()? > tolerance
        {
            return Err(Failure::Crowded);
        }
        let asked_at = clock::now();
        let record = match self.own_record(&mut sa, Some(self.card.identity.guid)) {
            // Some cards show the fabric another node GUID than they show the host.
            Err(Failure::NoRecord) => self.own_record(&mut sa, None),
            Err(Failure::Silent) if diagnose => sa.probe().and(Err(Failure::Ignored)),
            record => record,
        }?;
        Ok(Reply::Record { text: record.description(), round_trip: clock::now().since(asked_at) })
    }

    fn own_record(&self, sa: &mut Sa, node: Option<Guid>) -> Result<NodeRecord, Failure> {
        let reply = sa.exchange(&NodeRecord::request(node, self.guid, fastrand::u32(..)), SA_TIMEOUT)?;
        let record = NodeRecord::from_reply(&reply)?;
        (record.port_guid == self.guid.0).then_some(record).ok_or(Failure::NoRecord)
    }

    pub fn trap(&self) -> Outcome {
        // Omni-Path has another kind of notice, which its driver sends on each write.
        if self.card.device.is_omni_path {
            return Err(Failure::CannotTrap);
        }
        let agent = self.agent(Class::SUBNET)?;
        let to = Address { lid: unicast(self.reading.sm_lid)?, ..Address::default() };
        let trap =
            trap::description_changed(unicast(self.reading.lid)?, self.reading.capability_mask, fastrand::u32(..));
        match run_dir::space_traps(self.guid, || agent.send(to, &trap)).ok_or(Failure::JustTrapped)? {
            Ok(()) => Ok(Reply::Trapped),
            Err(error) if is_qp0_refusal(&error) => Err(Failure::CannotTrap),
            Err(error) => Err(failure("cannot send the trap")(error)),
        }
    }

    pub fn sa(&self) -> Result<Sa, Failure> {
        // The well-known GUID of an SA, as the kernel's `update_sm_ah` has it.
        const SA_GUID: u128 = 0x0200_0000_0000_0002;
        Ok(Sa {
            agent: self.agent(Class::ADMINISTRATION)?,
            address: Address {
                lid: unicast(self.reading.sm_lid)?,
                service_level: self.card.port_attribute(self.number, "sm_sl")?.parse().unwrap_or(0),
                p_key_index: self.default_partition_index(),
                gid: None,
            },
            gid: (u128::from(self.subnet_prefix) << 64 | SA_GUID).to_be_bytes(),
        })
    }

    pub fn agent(&self, class: Class) -> Result<Agent, Failure> {
        let agent = Agent::open(&self.card.identity.name, self.number, class);
        self.card.check_current()?;
        agent.map_err(|error| match error.kind() {
            ErrorKind::NotFound => Failure::NoUmad,
            ErrorKind::PermissionDenied => Failure::Denied,
            _ if error.raw_os_error() == Some(libc::EPROTONOSUPPORT) && class == Class::SUBNET => Failure::CannotTrap,
            _ => failure("cannot open umad")(error),
        })
    }

    /// Limited membership will do, since the SM's port is a full member.
    fn default_partition_index(&self) -> u16 {
        let index = partition_keys(self.card, self.number).position(|key| key == "0xffff" || key == "0x7fff");
        index.map_or(0, |index| index as u16)
    }
}

/// An open line to a fabric's subnet administrator.
pub struct Sa {
    agent: Agent,
    address: Address,
    gid: [u8; 16],
}

impl Sa {
    /// How long the SA's queue is.
    pub fn probe(&mut self) -> Result<Duration, Failure> {
        let sent_at = clock::now();
        self.exchange(&mad::class_port_info_request(fastrand::u32(..)), SA_TIMEOUT)?;
        Ok(clock::now().since(sent_at))
    }

    pub fn exchange(&mut self, request: &Mad, timeout: Duration) -> Result<Vec<u8>, Failure> {
        match self.agent.exchange(self.address, request, timeout) {
            // This refusal is the only sign, outside uverbs, that a port needs a GRH.
            Err(error) if error.kind() == ErrorKind::InvalidInput && self.address.gid.is_none() => {
                self.address.gid = Some(self.gid);
                self.exchange(request, timeout)
            }
            reply => reply.map_err(failure("cannot ask the SA"))?.ok_or(Failure::Silent),
        }
    }
}

impl From<ReplyError> for Failure {
    fn from(error: ReplyError) -> Failure {
        match error {
            ReplyError::Status(mad::STATUS_NO_RECORDS) => Failure::NoRecord,
            ReplyError::Status(mad::STATUS_BUSY | mad::STATUS_NO_RESOURCES) => Failure::Busy,
            ReplyError::Status(status) => Failure::Rejected(status),
            ReplyError::Truncated => Failure::System(error.to_string()),
        }
    }
}

/// The port's P_Key table, read only as far as it is needed: each entry is a firmware call.
pub fn partition_keys<'a>(card: &'a Card<'_>, port: PortNumber) -> impl Iterator<Item = String> + 'a {
    (0..=u16::MAX).map_while(move |index| card.port_attribute(port, &format!("pkeys/{index}")).ok())
}

/// A virtual function registers for QP0, and is refused only when it sends.
pub fn is_qp0_refusal(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::InvalidInput)
}

pub fn unicast(lid: Lid) -> Result<u16, Failure> {
    lid.0.try_into().map_err(|_| Failure::System(format!("LID {lid} does not fit an InfiniBand query")))
}
