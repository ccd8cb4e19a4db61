//! All that an engine knows, as values. The daemon's travels over its socket, and is private to one release.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::model::{Attachment, DeviceId, Exit, Fault, Guid, Moment, PortNumber, SaError, Text, WriteError};
use crate::naming::{Hostname, NameWarning};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    pub taken_at: Moment,
    /// In the order of the devices' names.
    pub rows: Vec<Row>,
    pub counters: Counters,
    pub warnings: BTreeSet<NameWarning>,
    /// The name that stays in force, if the host has fallen back to a placeholder.
    pub lost_hostname: Option<Hostname>,
}

impl Snapshot {
    /// Leaves only what has been done since an earlier snapshot of the same engine.
    pub fn forget_actions_of(&mut self, earlier: &Snapshot) {
        let by_port: BTreeMap<_, Actions> = earlier.rows.iter().map(|row| ((row.id, row.port), row.actions)).collect();
        for row in &mut self.rows {
            // A device has one row until its ports are known.
            let Some(before) = by_port.get(&(row.id, row.port)).or(by_port.get(&(row.id, None))) else { continue };
            row.actions = Actions {
                renames: row.actions.renames.saturating_sub(before.renames),
                rewrites: row.actions.rewrites.saturating_sub(before.rewrites),
                traps: row.actions.traps.saturating_sub(before.traps),
                repairs: row.actions.repairs.saturating_sub(before.repairs),
            };
        }
    }
}

/// One port; or one device that has no InfiniBand port, or whose ports are not known.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    pub id: DeviceId,
    pub device: Text,
    pub port: Option<PortNumber>,
    pub guid: Option<Guid>,
    pub attachment: Option<Attachment>,
    pub wanted: Option<Text>,
    pub card: Option<Text>,
    pub sm: Option<Text>,
    pub verdict: Verdict,
    pub reason: Option<Reason>,
    /// When the SA was last asked, unless there has been cause for doubt since.
    pub asked_at: Option<Moment>,
    /// More time could tell a command something new.
    pub is_pending: bool,
    pub actions: Actions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The SA said that it holds the card's text, that text is the wanted one, and nothing since gives cause for doubt.
    Right,
    Stale,
    WrongCard,
    NoHostname,
    Unverified,
    Down,
    Ethernet,
    /// A virtual port that the SA has no record of.
    Virtual,
    /// A port that leads to the NVSwitches of this host's own GPU board.
    Internal,
    ReadOnly,
    SubDevice,
    Excluded,
}

impl Verdict {
    pub fn exit(self) -> Exit {
        use Verdict as V;
        match self {
            V::Stale | V::WrongCard | V::NoHostname => Exit::Wrong,
            V::Unverified => Exit::Unverified,
            V::Right | V::Down | V::Ethernet | V::Virtual | V::Internal | V::ReadOnly | V::SubDevice | V::Excluded => {
                Exit::Right
            }
        }
    }
}

impl fmt::Display for Verdict {
    /// The same word as in JSON.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Why a verdict is not `right`, where that needs saying, and what is being done about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reason {
    BoardInternal,
    NoHostname,
    /// The device, or its ports.
    Unreadable(Fault),
    FirmwareHung,
    NotReadYet,
    /// It is wrong, and this engine only looks.
    NotMended,

    Contested,
    WriteFailed(WriteError),
    WritePending,

    /// The link is up, and no SM has made the port Active.
    NotActive,
    /// For this much longer.
    WaitsToAsk(Duration),
    Asking,
    Sa(SaError),
    /// So many notices have gone out, and the SA is next asked after this long.
    Notifying {
        traps: u32,
        rewrites: u32,
        next: Duration,
    },
}

/// What has been done to a port or its card since the device appeared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Actions {
    /// Writes that changed the card's text.
    pub renames: u32,
    /// Writes of the text that it had.
    pub rewrites: u32,
    pub traps: u32,
    /// Times that the SM was found stale and then brought to agree.
    pub repairs: u32,
}

/// Counted since the engine started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counters {
    /// Writes that a card accepted.
    pub writes: u64,
    /// Times that an SM was found stale and then brought to agree.
    pub repairs: u64,
    /// Times that another program replaced our name on a card.
    pub overwrites: u64,
}
