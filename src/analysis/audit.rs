//! The bad names across each attached fabric.

use serde::Serialize;

use super::fabric::{Fabric, Place};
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
}

impl Audit {
    pub fn new(fabrics: Vec<Fabric>, unaudited: Vec<Unaudited>) -> Audit {
        let verdicts = fabrics.iter().map(Fabric::verdict).chain(unaudited.first().map(|_| Exit::Unverified));
        Audit { verdict: verdicts.max().unwrap_or(Exit::Right), unaudited, fabrics }
    }
}
