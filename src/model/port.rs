//! The states of an InfiniBand port.

use serde::{Deserialize, Serialize};

use super::device::Adapter;
use super::error::Fault;
use super::ids::{Lid, PortNumber};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PortState {
    Down,
    /// The link is up, and no SM has made it Active.
    Init,
    Active(Attachment),
    Unreadable(Fault),
}

/// An Active port's place on its fabric. A change means that the SM may hold something else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attachment {
    pub lid: Lid,
    /// The port has 2^lmc LIDs.
    pub lmc: u8,
    pub sm_lid: Lid,
}

/// A port of this host that was Active when it was last read, and so a way into a fabric.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LocalPort {
    pub adapter: Adapter,
    pub number: PortNumber,
    pub attachment: Attachment,
}
