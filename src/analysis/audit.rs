//! The bad names across each attached fabric.

use serde::Serialize;

use super::fabric::{Fabric, Place};
use super::inventory::{Expected, Inventory};
use crate::model::Exit;

/// A port that may lead to a fabric whose names we could not get.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Unaudited {
    #[serde(flatten)]
    pub place: Place,
    pub error: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Audit {
    /// The exit code, as a word.
    pub verdict: Exit,
    pub unaudited: Vec<Unaudited>,
    pub fabrics: Vec<Fabric>,
    /// With `--expect`.
    pub inventory: Option<Inventory>,
}

impl Audit {
    pub fn new(fabrics: Vec<Fabric>, unaudited: Vec<Unaudited>, expected: Option<&Expected>) -> Audit {
        let is_whole = !fabrics.is_empty() && unaudited.is_empty() && fabrics.iter().all(Fabric::is_seen_whole);
        let sightings = fabrics.iter().flat_map(|fabric| &fabric.sightings);
        let inventory = expected.map(|expected| Inventory::take(expected, sightings, is_whole));
        let verdicts = fabrics.iter().map(Fabric::verdict).chain(unaudited.first().map(|_| Exit::Unverified));
        let verdict = verdicts.chain(inventory.as_ref().map(|inventory| inventory.verdict)).max();
        Audit { verdict: verdict.unwrap_or(Exit::Right), unaudited, fabrics, inventory }
    }
}
