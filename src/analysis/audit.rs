//! The bad names across each attached fabric.

use serde::Serialize;

use super::adapter_port;
use super::criteria::Criteria;
use super::fabric::Fabric;
use super::inventory::Inventory;
use super::records::{FabricRecords, Place};
use crate::model::Exit;

/// This host's ports through which no names were read.
#[derive(Clone, Debug, Default, Serialize)]
pub struct UnreadPorts {
    pub unaudited: Vec<Unaudited>,
    pub left_out: Vec<LeftOut>,
}

impl UnreadPorts {
    pub fn cannot_audit(&mut self, place: Place, error: String) {
        self.unaudited.push(Unaudited { place, error });
    }

    pub fn leave_out(&mut self, place: Place, cause: LeftOutCause) {
        self.left_out.push(LeftOut { place, cause });
    }
}

/// A port that may lead to a fabric whose names we could not get.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Unaudited {
    #[serde(flatten)]
    pub place: Place,
    pub error: String,
}

/// A port that counts for nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct LeftOut {
    #[serde(flatten)]
    pub place: Place,
    pub cause: LeftOutCause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum LeftOutCause {
    /// It leads to the NVSwitches of this host's own GPU board.
    BoardSubnet,
    Excluded,
    /// It has had no link since the boot.
    NeverLinked,
}

#[derive(Clone, Debug, Serialize)]
pub struct Audit {
    /// The exit code, as a word.
    pub verdict: Exit,
    #[serde(flatten)]
    pub unread: UnreadPorts,
    /// In the order of their records.
    pub fabrics: Vec<Fabric>,
    /// With `--expect`, or with hosts to report on.
    pub inventory: Option<Inventory>,
    #[serde(skip)]
    pub lists_all: bool,
}

impl Audit {
    pub fn new(records: &[FabricRecords], unread: UnreadPorts, criteria: &Criteria) -> Audit {
        let is_whole =
            !records.is_empty() && unread.unaudited.is_empty() && records.iter().all(|fabric| fabric.sees_everything);
        let ports = adapter_port::judge_all(records, criteria);
        let inventory = Inventory::take(records, &ports, criteria, is_whole);
        let fabrics: Vec<Fabric> =
            records.iter().zip(ports).map(|(records, ports)| Fabric::new(records, ports, criteria)).collect();
        let verdicts = fabrics.iter().map(Fabric::verdict).chain(unread.unaudited.first().map(|_| Exit::Unverified));
        let verdict = verdicts.chain(inventory.as_ref().map(|inventory| inventory.verdict)).max();
        Audit { verdict: verdict.unwrap_or(Exit::Right), unread, fabrics, inventory, lists_all: criteria.lists_all }
    }
}
