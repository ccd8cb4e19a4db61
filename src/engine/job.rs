//! The work that the engine hands out, and what can come of it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::ids::{Identity, Lid, PortNumber};
use crate::naming::Description;
use crate::text::Text;

/// OpenSM's default subnet timeout, there and back, and its SA's response time come to 2.4 s.
pub const SA_TIMEOUT: Duration = Duration::from_millis(2500);

/// A call that a sick card can block for a minute. Every job gets exactly one [`Outcome`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Job {
    pub device: Identity,
    pub task: Task,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Task {
    /// Write `node_desc` and read it back.
    Write(Description),
    /// Read the state of every port.
    Inspect,
    /// Ask the port's SA for its NodeRecord.
    Ask {
        port: PortNumber,
        link: Link,
        /// Probe the SA first, and ask nothing if the probe takes longer than this.
        tolerance: Option<Duration>,
        /// On silence, find out whether the SA answers anything at all.
        diagnose: bool,
    },
    /// Send trap 144, which makes the SM read the description again.
    Trap { port: PortNumber, link: Link },
}

pub type Outcome = Result<Reply, Failure>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reply {
    Written,
    Ports(Vec<(PortNumber, PortState)>),
    Record { text: Text, round_trip: Duration },
    Trapped,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PortState {
    /// Or anything else that has no SM.
    Ethernet,
    Down,
    /// The link is up, and no SM has made it Active.
    Waiting,
    Active(Link),
    Unreadable(Failure),
}

/// An Active port's place on its fabric. A change means that the SM may hold something else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    pub lid: Lid,
    /// The port has 2^lmc LIDs.
    pub lmc: u8,
    pub sm_lid: Lid,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Failure {
    #[error("the device is being added, renamed or removed, or is in another network namespace")]
    Unsettled,
    #[error("this is an SMI sub-device, which shares its parent's name")]
    SubDevice,
    #[error("the driver takes no node description")]
    ReadOnly,
    #[error("the card accepts the write and keeps other text")]
    NotStored,
    #[error("the port's link has just changed")]
    LinkChanged,
    #[error("the port cannot send InfiniBand traps")]
    CannotTrap,
    #[error("another nodedescd has just sent a trap from this port")]
    JustTrapped,
    #[error("the port has no umad device; load ib_umad")]
    NoUmad,
    #[error("only root may ask the SA")]
    Denied,
    #[error("the SA does not answer; check that the SM is running, with sminfo")]
    Silent,
    #[error("the SA answers other queries but not NodeRecord, as under NVIDIA's enhanced trust model")]
    Ignored,
    #[error("the SA has no record of this port, as is usual for a virtual function")]
    NoRecord,
    #[error("the SA says that it is busy; try again later")]
    Busy,
    #[error("the SA has a long queue, which we do not add to; try again later")]
    Crowded,
    #[error("the SA refuses the query, with status {0:#06x}")]
    Rejected(u16),
    #[error("{0}")]
    System(String),
}

impl Failure {
    /// Whether the SA will most likely fail the same way for as long as the link stays as it is.
    pub(super) fn is_lasting(&self) -> bool {
        use Failure::{Denied, Ignored, NoRecord, NoUmad, Rejected};
        matches!(self, NoUmad | Denied | Ignored | NoRecord | Rejected(_))
    }
}
