//! What is said on the daemon's socket: one request, and its answers, each a line of JSON. It is private to one release.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::config::Sources;
use crate::engine::{Memory, Snapshot};
use crate::model::Moment;

/// For how long either end waits for the other's next line.
pub const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Request {
    /// Anyone may ask. The answer is one [`DaemonState`].
    Snapshot,
    /// Only root may. The answers are [`Update`]s.
    Repair { other_settings: Option<OtherSettings>, timeout: Duration },
}

/// In force for the time of one repair.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OtherSettings {
    pub sources: Sources,
    /// The names were given on the command line, so they are written even with `mend` off.
    pub insists: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DaemonState {
    pub pid: u32,
    pub sources: Sources,
    pub memory: Memory,
    pub snapshot: Snapshot,
    /// Why the host's name cannot be read.
    pub host_error: Option<String>,
    pub refused_reload: Option<RefusedReload>,
}

/// The daemon goes on with its old settings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RefusedReload {
    pub error: String,
    /// Of the first refusal since settings were last taken.
    pub since: Moment,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Update {
    Accepted,
    /// How things stood just before.
    Began(Snapshot),
    Progress(Snapshot),
    Ended(Snapshot),
    Refused(String),
}

pub fn line(message: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(message).unwrap_or_default();
    line.push(b'\n');
    line
}

pub fn parse_request(line: &[u8]) -> Option<Request> {
    serde_json::from_slice(line).ok()
}
