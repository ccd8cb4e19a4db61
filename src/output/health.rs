//! The one line that `health` prints.

use std::fmt;
use std::time::Duration;

use super::errors::span;
use crate::model::Text;

pub enum HostFault {
    WrongCard(Text),
    NoHostname,
    RefusedReload,
    DaemonHung,
    NoDaemon { has_bad_settings: bool },
}

pub struct Finding {
    pub fault: HostFault,
    /// `None` if nothing tells when it began.
    pub age: Option<Duration>,
    pub is_lasting: bool,
}

/// Short, and with no text from a card or a file, since it becomes a scheduler's reason.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.is_lasting {
            f.write_str("within the grace: ")?;
        }
        match &self.fault {
            HostFault::WrongCard(device) => write!(f, "wrong name on {device}"),
            HostFault::NoHostname => f.write_str("no hostname"),
            HostFault::RefusedReload => f.write_str("new settings refused"),
            HostFault::DaemonHung => f.write_str("daemon not answering"),
            HostFault::NoDaemon { has_bad_settings: false } => f.write_str("daemon not running"),
            HostFault::NoDaemon { has_bad_settings: true } => f.write_str("settings refused and daemon not running"),
        }?;
        write!(f, " for {}", self.age.map_or("an unknown time".to_owned(), span))
    }
}
