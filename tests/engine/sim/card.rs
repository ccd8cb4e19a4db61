//! A card, with a switch for each way that firmware and cables can misbehave.

use std::time::Duration;

use nodedescd::engine::{Failure, Link, PortState};
use nodedescd::ids::{Identity, Lid};
use nodedescd::text::Text;
use nodedescd::time::Moment;

use super::Sm;

pub const FACTORY_NAME: &str = "MT4119 ConnectX5   Mellanox Technologies";

pub struct Card {
    pub identity: Identity,
    pub is_attached: bool,
    pub text: Text,
    pub ports: Vec<Port>,
    /// Whether a write raises a trap on each Active port.
    pub firmware_traps: bool,
    /// What every write gets.
    pub write_failure: Option<Failure>,
    pub failing_writes: u32,
    /// Added to every call.
    pub hang: Duration,

    pub writes: Vec<Moment>,
    pub inspections: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cable {
    None,
    Ethernet,
    /// To this fabric, whose SM has read the name and not made the port Active yet.
    Init(usize),
    Active(usize),
}

pub struct Port {
    pub cable: Cable,
    pub lid: Lid,
    pub has_qp0: bool,
    pub lose_traps: u32,
    pub lose_queries: u32,

    /// The host's own traps, lost and refused ones included.
    pub traps: Vec<Moment>,
    pub queries: Vec<Moment>,
}

impl Port {
    pub fn new(cable: Cable, lid: Lid) -> Port {
        Port { cable, lid, has_qp0: true, lose_traps: 0, lose_queries: 0, traps: Vec::new(), queries: Vec::new() }
    }

    pub fn state(&self, fabrics: &[Sm]) -> PortState {
        match self.cable {
            Cable::None => PortState::Down,
            Cable::Ethernet => PortState::Ethernet,
            Cable::Init(_) => PortState::Waiting,
            Cable::Active(fabric) => {
                PortState::Active(Link { lid: self.lid, lmc: 0, sm_lid: Lid(fabrics[fabric].lid) })
            }
        }
    }
}

/// Takes one from a count of things to lose, and says whether there was one.
pub fn use_up(count: &mut u32) -> bool {
    let had = *count > 0;
    *count = count.saturating_sub(1);
    had
}
