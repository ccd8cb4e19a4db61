//! The record under `/run` of which cards are nameless, and since when. The daemon keeps it, and so does `health`.
//!
//! It also says what the daemon wants, so that `health` can judge a card without asking it.

mod expectation;
mod spell;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

pub use expectation::{Expectation, ExpectedText, Standing};
use spell::Spell;

use crate::engine::{Engine, Reason, Row, Snapshot, Verdict};
use crate::linux::calls::files;
use crate::linux::root::Root;
use crate::linux::run_dir;
use crate::model::{DeviceId, Moment, Properties, Text, WriteError};
use crate::naming::Hostname;

const FILE: &str = "nameless";

#[derive(Default, Serialize, Deserialize)]
pub struct NamelessRecord {
    /// That of the last daemon, if one has run.
    pub expectation: Option<Expectation>,
    pub cards: BTreeMap<DeviceId, Card>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Card {
    /// `None` until it has been identified.
    pub kind: Option<Kind>,
    pub spell: Option<Spell>,
    first_text: Option<Text>,
    has_taken_write: bool,
    has_refused_write: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// A physical InfiniBand card, which is the only kind that a fabric knows the machine by.
    Physical,
    Ethernet,
    Virtual,
    BoardInternal,
}

impl NamelessRecord {
    /// Empty if there is none, or it is another release's.
    pub fn load(root: &Root) -> NamelessRecord {
        serde_json::from_slice(&run_dir::read(root, FILE)).unwrap_or_default()
    }

    /// A record that cannot be kept makes a time unknown, and that fails nothing.
    pub fn save(&self, root: &Root) {
        run_dir::write(root, FILE, &serde_json::to_vec(self).unwrap_or_default()).ok();
    }

    /// Takes in what an engine that writes the cards knows, and saves it.
    pub fn update(&mut self, root: &Root, engine: &Engine, snapshot: &Snapshot) {
        let mut expectation = Expectation::new(engine.settings(), engine.memory().host);
        expectation.follows_kernel &= snapshot.lost_hostname.is_none();
        expectation.cards.extend(snapshot.rows.iter().filter_map(|row| Some((row.id, expected(row)?))));
        let kernel = kernel_hostname(root);
        self.keep_only(snapshot.rows.iter().map(|row| row.id));
        for row in &snapshot.rows {
            let card = self.cards.entry(row.id).or_default();
            card.kind = engine.properties(row.id).map(Kind::of).or(card.kind);
            card.has_refused_write |= is_refusing(row);
            card.has_taken_write |= row.wanted.is_some() && row.wanted == row.card
                || row.actions.renames > 0
                || row.reason == Some(Reason::Contested);
            if let Some(text) = &row.card {
                card.observe(text, expectation.judge(row.id, text, kernel.as_ref()), snapshot.taken_at);
            }
        }
        self.expectation = Some(expectation);
        self.save(root);
    }

    pub fn keep_only(&mut self, present: impl Iterator<Item = DeviceId>) {
        let present: BTreeSet<DeviceId> = present.collect();
        self.cards.retain(|id, _| present.contains(id));
    }
}

impl Card {
    pub fn observe(&mut self, text: &Text, standing: Standing, now: Moment) {
        self.has_taken_write |= self.first_text.get_or_insert_with(|| text.clone()) != text;
        self.spell = match standing {
            Standing::LeftAlone => None,
            _ => Spell::after(self.spell, standing == Standing::Nameless, now),
        };
    }

    /// Every card of its kind may be the same, and no repair of this host would change that.
    pub fn takes_no_name(&self) -> bool {
        self.has_refused_write && !self.has_taken_write
    }
}

impl Kind {
    pub fn of(properties: &Properties) -> Kind {
        if properties.is_ethernet() {
            Kind::Ethernet
        } else if properties.is_virtual {
            Kind::Virtual
        } else if properties.is_board_internal {
            Kind::BoardInternal
        } else {
            Kind::Physical
        }
    }
}

/// `None` for a well-known placeholder. This file never blocks, so it is known even where no worker can be forked.
pub fn kernel_hostname(root: &Root) -> Option<Hostname> {
    let name = files::read_at_start(&root.join("/proc/sys/kernel/hostname")).ok()?;
    Hostname::real(&String::from_utf8_lossy(&name), &[])
}

fn expected(row: &Row) -> Option<ExpectedText> {
    match row.verdict {
        Verdict::Excluded | Verdict::SubDevice => Some(ExpectedText::LeftAlone),
        Verdict::NoHostname => Some(ExpectedText::AwaitsHostname),
        _ => row.wanted.clone().map(ExpectedText::Name),
    }
}

/// By the card's own doing, which a worker that could not be forked is not.
fn is_refusing(row: &Row) -> bool {
    match &row.reason {
        Some(Reason::WriteFailed(error)) => !matches!(error, WriteError::Fault(_)),
        Some(Reason::FirmwareHung) => row.verdict == Verdict::WrongCard,
        _ => row.verdict == Verdict::ReadOnly,
    }
}
