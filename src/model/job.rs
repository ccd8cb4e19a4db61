//! The work that the engine hands out, and what comes of it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::device::{Adapter, Identity, Properties};
use super::error::{Fault, SaError, TrapError, WriteError};
use super::ids::PortNumber;
use super::port::{LocalPort, PortState};
use super::text::Text;

/// OpenSM's default subnet timeout, there and back, and its SA's response time come to 2.4 s.
pub const SA_TIMEOUT: Duration = Duration::from_millis(2500);

/// OpenSM ignores a port whose traps keep coming under 5 s apart. The rest is a margin for its timer and the fabric.
pub const TRAP_GAP: Duration = Duration::from_millis(5500);

/// A call that a sick card can block for a minute. Each gets exactly one [`Reply`], of the same name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Job {
    Identify(Identity),
    /// Write `node_desc` and read it back.
    Write(Identity, Write),
    ReadPorts(Adapter),
    /// Ask the port's SA for its NodeRecord.
    Ask(LocalPort, QueryPlan),
    /// Send trap 144, which makes the SM read the description again; through an SMI sub-device, if one is given.
    Trap(LocalPort, Option<Adapter>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Write {
    pub text: Text,
    /// Written just before, for firmware that traps only when its text changes.
    pub variant: Option<Text>,
}

impl Write {
    /// How many it can make firmware send.
    pub fn traps(&self) -> u32 {
        if self.variant.is_some() { 2 } else { 1 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QueryPlan {
    /// Probe the SA first, and ask nothing if the probe takes longer than this.
    pub probe_limit: Option<Duration>,
    /// Whether a first silence is put down to a lost packet.
    pub resends: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reply {
    Identify(Result<Properties, Fault>),
    Write(Result<(), WriteError>),
    ReadPorts(Result<Vec<(PortNumber, PortState)>, Fault>),
    Ask(PortNumber, Result<Answer<Text>, SaError>),
    Trap(PortNumber, Result<(), TrapError>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer<Record> {
    pub record: Record,
    pub round_trip: Duration,
}

impl Job {
    pub fn device(&self) -> &Identity {
        match self {
            Job::Identify(device) | Job::Write(device, _) => device,
            Job::ReadPorts(adapter) => &adapter.identity,
            Job::Ask(port, _) | Job::Trap(port, _) => &port.adapter.identity,
        }
    }

    /// The reply for a job that could not be carried out at all.
    pub fn failed(&self, fault: Fault) -> Reply {
        match self {
            Job::Identify(_) => Reply::Identify(Err(fault)),
            Job::Write(..) => Reply::Write(Err(fault.into())),
            Job::ReadPorts(_) => Reply::ReadPorts(Err(fault)),
            Job::Ask(port, _) => Reply::Ask(port.number, Err(fault.into())),
            Job::Trap(port, _) => Reply::Trap(port.number, Err(fault.into())),
        }
    }
}
