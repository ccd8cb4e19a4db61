//! What `status` and `--once` have found, and its JSON.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Serialize, Serializer};

use super::advice::{self, Note, count};
use super::errors::Explain;
use crate::analysis::card::CardFacts;
use crate::engine::{Actions, Row, Snapshot, Verdict};
use crate::model::{DeviceId, Exit, Guid, Lid, Moment, PortNumber, Text};

/// Where the verdicts come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Fresh,
    /// `--once`, whose rows tell what it did.
    Repair,
    DryRun,
    /// They are shown with their age at this time.
    Daemon(Moment),
}

#[derive(Clone, Debug)]
pub struct Report {
    pub rows: Vec<Row>,
    pub source: Source,
    pub notes: Vec<Note>,
    /// Of the ports whose SM is known. Two fabrics often have their SMs at one LID.
    pub sm_guids: BTreeMap<(DeviceId, PortNumber), Guid>,
    /// Only with `--verbose`. They have no say in the verdict.
    pub cards: Option<Vec<CardFacts>>,
}

impl Report {
    pub fn new(snapshot: Snapshot, source: Source) -> Report {
        let mut notes: Vec<Note> = snapshot.warnings.into_iter().map(Note::Name).collect();
        notes.extend(snapshot.lost_hostname.map(Note::LostHostname));
        Report { rows: snapshot.rows, source, notes, sm_guids: BTreeMap::new(), cards: None }
    }

    pub fn exit(&self) -> Exit {
        self.rows.iter().map(|row| row.verdict.exit()).max().unwrap_or(Exit::Right)
    }

    /// Writing a name again that was already right is no change.
    pub fn has_changes(&self) -> bool {
        self.rows.iter().filter_map(|row| self.actions(row)).any(|actions| actions.renames > 0 || actions.repairs > 0)
    }

    fn is_once(&self) -> bool {
        matches!(self.source, Source::Repair | Source::DryRun)
    }

    pub(super) fn actions(&self, row: &Row) -> Option<Actions> {
        self.is_once().then_some(row.actions)
    }

    pub(super) fn advice(&self, row: &Row) -> Option<String> {
        if self.source == Source::DryRun { advice::dry_run(row) } else { advice::advice(row) }
    }

    pub(super) fn age(&self, row: &Row) -> Option<Duration> {
        let Source::Daemon(now) = self.source else { return None };
        Some(now.since(row.asked_at?))
    }
}

#[derive(Serialize)]
struct ReportJson<'a> {
    verdict: Exit,
    #[serde(skip_serializing_if = "Option::is_none")]
    changed: Option<bool>,
    ports: Vec<PortJson<'a>>,
    notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cards: &'a Option<Vec<CardFacts>>,
}

#[derive(Serialize)]
struct PortJson<'a> {
    device: Cow<'a, str>,
    port: Option<PortNumber>,
    guid: Option<Guid>,
    lid: Option<Lid>,
    wanted: Option<Cow<'a, str>>,
    card: Option<Cow<'a, str>>,
    sm: Option<Cow<'a, str>>,
    verdict: Verdict,
    advice: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    age_seconds: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    actions: Option<Actions>,
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let ports = self.rows.iter().map(|row| PortJson {
            device: row.device.to_string_lossy(),
            port: row.port,
            guid: row.guid,
            lid: row.attachment.map(|at| at.lid),
            wanted: row.wanted.as_ref().map(Text::to_string_lossy),
            card: row.card.as_ref().map(Text::to_string_lossy),
            sm: row.sm.as_ref().map(Text::to_string_lossy),
            verdict: row.verdict,
            advice: self.advice(row),
            age_seconds: self.age(row).map(|age| age.as_secs()),
            actions: self.actions(row),
        });
        let notes = self.notes.iter().map(Note::explain).collect();
        let changed = self.is_once().then(|| self.has_changes());
        ReportJson { verdict: self.exit(), changed, ports: ports.collect(), notes, cards: &self.cards }
            .serialize(serializer)
    }
}

/// As in `3 ports: 2 right, 1 down`.
pub fn summary(rows: &[Row]) -> String {
    if rows.is_empty() {
        return "no RDMA devices".to_owned();
    }
    let mut counts = BTreeMap::<Verdict, usize>::new();
    rows.iter().for_each(|row| *counts.entry(row.verdict).or_default() += 1);
    let counts: Vec<String> = counts.iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
    format!("{}: {}", count(rows.len(), "port"), counts.join(", "))
}
