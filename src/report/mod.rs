//! How things stand, for people and for programs.

mod json;
mod peer;
mod progress;
pub mod prometheus;
pub mod table;

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

pub use json::json;
pub use peer::Peer;
pub use progress::Progress;

use crate::exit::Exit;
use crate::facts::Card;
use crate::ids::{Guid, Lid, PortNumber};
use crate::text::Printable;
use crate::time::Moment;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The SA said that it holds the card's text, and that text is the wanted one.
    Right,
    Stale,
    WrongCard,
    NoHostname,
    Unverified,
    Down,
    Ethernet,
    ReadOnly,
    SubDevice,
    Excluded,
}

impl Verdict {
    pub fn exit(self) -> Exit {
        use Verdict::{Down, Ethernet, Excluded, NoHostname, ReadOnly, Right, Stale, SubDevice, Unverified, WrongCard};
        match self {
            Stale | WrongCard | NoHostname => Exit::Wrong,
            Unverified => Exit::Unverified,
            Right | Down | Ethernet | ReadOnly | SubDevice | Excluded => Exit::Right,
        }
    }
}

impl fmt::Display for Verdict {
    /// The same word as in JSON.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One port, or one device whose ports are not known. The strings are not escaped.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Row {
    pub device: String,
    pub port: Option<PortNumber>,
    pub guid: Guid,
    pub lid: Option<Lid>,
    pub wanted: Option<String>,
    pub card: String,
    pub sm: Option<String>,
    pub verdict: Verdict,
    /// The cause or the next step, where the verdict calls for one.
    pub advice: Option<String>,
    /// When the SA was last asked. Only the daemon's published state has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub asked_at: Option<Moment>,
}

impl Row {
    /// As in `mlx5_0 port 1`, escaped.
    pub fn place(&self) -> String {
        place(&self.device, self.port)
    }
}

/// As in `mlx5_0 port 1`, escaped.
pub fn place(device: &str, port: Option<PortNumber>) -> String {
    match port {
        Some(port) => format!("{} port {port}", Printable(device)),
        None => Printable(device).to_string(),
    }
}

/// What `status` and `--once` print.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// The exit code, as a word.
    pub verdict: Exit,
    pub ports: Vec<Row>,
    pub notes: Vec<String>,
    /// Only with `--verbose`. They have no say in the verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cards: Option<Vec<Card>>,
}

impl Report {
    pub fn new(mut ports: Vec<Row>, notes: Vec<String>) -> Report {
        ports.iter_mut().for_each(|row| row.asked_at = None);
        let verdict = ports.iter().map(|row| row.verdict.exit()).max().unwrap_or(Exit::Right);
        Report { verdict, ports, notes, cards: None }
    }

    /// Says what `--once` would do, in place of advising to run it.
    pub fn into_dry_run(mut self) -> Report {
        for row in &mut self.ports {
            match (row.verdict, &row.wanted) {
                (Verdict::WrongCard, Some(wanted)) => row.advice = Some(format!("would write \"{wanted}\"")),
                (Verdict::Stale, _) => row.advice = Some("would make the SM read the card again".to_owned()),
                _ => {}
            }
        }
        self
    }
}

/// As in `3 ports: 2 right, 1 down`.
pub fn summary(rows: &[Row]) -> String {
    let mut counts = BTreeMap::<Verdict, usize>::new();
    rows.iter().for_each(|row| *counts.entry(row.verdict).or_default() += 1);
    let counts: Vec<String> = counts.iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
    match rows.len() {
        0 => "no RDMA devices".to_owned(),
        1 => format!("1 port: {}", counts.join(", ")),
        ports => format!("{ports} ports: {}", counts.join(", ")),
    }
}

pub fn no_devices(has_rdma_core: bool) -> &'static str {
    if has_rdma_core {
        "this host has no RDMA devices"
    } else {
        "this host has no RDMA devices, since ib_core is not loaded"
    }
}
