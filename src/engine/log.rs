//! What the engine has to tell the log.

use std::time::Duration;

use crate::model::{Fault, PortNumber, PortState, SaError, Text, TrapError, WriteError};
use crate::naming::{Hostname, NameWarning, Renumbering};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogEntry {
    pub device: Option<Text>,
    pub port: Option<PortNumber>,
    pub message: LogMessage,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LogMessage {
    Hostname(Hostname),
    AwaitingHost,
    /// The host has only a placeholder now, and this name stays in force.
    LostHostname(Hostname),
    NameWarning(NameWarning),
    Renumbered(Renumbering),

    Renamed {
        from: Text,
    },
    Removed,
    Unreadable(Fault),
    ReadOnly,
    SubDevice,

    Named {
        text: Text,
        was: Text,
    },
    WriteFailed(WriteError),
    /// Another program wrote this, and we write our name again.
    Overwritten(Text),
    /// The same, for the third time without a calm.
    Contested(Text),
    /// The card holds another program's text, and `mend` is off.
    Yielded(Text),
    WrittenThroughSubDevice,

    Port(PortState),
    /// For this long, until the port's first query.
    WaitsToAsk(Duration),
    /// The SA took so long over a probe, and we try again after the second time.
    PutOff(Duration, Duration),
    Agrees(Text),
    Stale(Text),
    /// So long after it was first found stale.
    StillStale(Text, Duration),
    Unverified(SaError),
    CannotTrap(TrapError),
}
