//! What is said on the daemon's sockets: one request, and its answers, each a line of JSON.
//!
//! It is private to one release, except that every daemon answers `"snapshot"` with an object, by whose
//! `release` a command knows whether it can read the rest.

use std::ffi::OsString;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::config::Sources;
use crate::engine::{Memory, Snapshot};

pub const RELEASE: &str = env!("CARGO_PKG_VERSION");
/// For how long either end waits for the other's next line.
pub const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Request {
    /// Anyone may ask. The answer is one [`DaemonState`].
    Snapshot,
    /// Only root may. The answers are [`Update`]s.
    Order(Order),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Order {
    /// Check and write all afresh, for at most so long.
    Repair(Duration),
    /// Start no work for as long as the connection lasts, since the client writes the cards.
    Pause,
    Reload,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Update {
    /// The order has been read, and its client is still there.
    Accepted,
    /// How things stood just before a repair.
    Began(Snapshot),
    Progress(Snapshot),
    Ended(Snapshot),
    Paused,
    Reloaded,
    /// Another `--once` is at work.
    Busy,
    Refused(String),
}

/// What `status` shows, and for root a little more.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DaemonState {
    pub release: String,
    pub pid: u32,
    pub options: DaemonOptions,
    pub snapshot: Snapshot,
    pub settings_warnings: Vec<String>,
    /// Why the host's name cannot be read.
    pub host_error: Option<String>,
    /// The daemon goes on with its old settings.
    pub has_refused_reload: bool,
    pub for_root: Option<RootOnly>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RootOnly {
    /// The text that is in force.
    pub settings_file: String,
    pub memory: Memory,
}

/// The sources of the daemon's settings, without the file's text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DaemonOptions {
    /// JSON can carry this where it is not UTF-8, unlike a `PathBuf`.
    path: Option<OsString>,
    variable: Option<String>,
    format: Option<String>,
    host: Option<String>,
}

impl DaemonOptions {
    pub fn of(sources: &Sources) -> DaemonOptions {
        let Sources { path, variable, format, host, .. } = sources.clone();
        DaemonOptions { path: path.map(OsString::from), variable, format, host }
    }

    pub fn to_sources(&self) -> Sources {
        let DaemonOptions { path, variable, format, host } = self.clone();
        Sources { path: path.map(Into::into), file: String::new(), variable, format, host }
    }
}

pub fn line(message: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(message).unwrap_or_default();
    line.push(b'\n');
    line
}

pub fn parse_request(line: &[u8]) -> Option<Request> {
    serde_json::from_slice(line).ok()
}
