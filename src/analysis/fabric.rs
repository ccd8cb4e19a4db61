//! One fabric's part of an audit: its counts, its notes, and the adapters that are listed.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::Serialize;

use super::adapter_port::AdapterPort;
use super::ask_nodes::NotAsked;
use super::criteria::Criteria;
use super::node_name_map::NodeNameMap;
use super::peer::Peer;
use super::records::{FabricRecords, Place};
use crate::model::{Exit, Guid, SaError, Text};
use crate::naming::quality::{self, Problem, Style};
use crate::wire::link_record::Cable;
use crate::wire::node_record::Node;

/// The counts are of adapters, however many ports each has.
#[derive(Clone, Debug, Serialize)]
pub struct Fabric {
    pub sm_guid: Guid,
    /// This host's ports on it.
    pub ports: Vec<Place>,
    pub adapters: usize,
    pub bad_names: usize,
    pub counts: BTreeMap<Problem, usize>,
    pub error: Option<NotAsked>,
    pub notes: Vec<FabricNote>,
    pub findings: Vec<AdapterPort>,
}

/// What is worth knowing, and makes no name bad.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FabricNote {
    MixedStyles {
        openibd: usize,
        device: usize,
    },
    NotTwoWords {
        adapters: usize,
        example: Text,
    },
    Ignored(usize),
    /// None of our ports is a full member of the default partition.
    PartialView,
    NoCables(SaError),
}

impl Fabric {
    pub(super) fn new(records: &FabricRecords, mut ports: Vec<AdapterPort>, criteria: &Criteria) -> Fabric {
        // A host that has been renamed is still found by the name that the SM knows.
        let had_covered_name = |port: &AdapterPort| {
            port.own_name.is_some() && criteria.covers(criteria.host_of(&Text::new(&port.name)).as_deref())
        };
        ports.retain(|port| criteria.covers(port.likely_host()) || had_covered_name(port));
        let mut seen = HashSet::new();
        let adapters: Vec<&AdapterPort> = ports.iter().filter(|port| seen.insert(port.guid)).collect();
        let adapters_with = |is_meant: &dyn Fn(Problem) -> bool| {
            let ports = ports.iter().filter(|port| port.problems.iter().any(|&problem| is_meant(problem)));
            ports.map(|port| port.guid).collect::<HashSet<_>>().len()
        };
        let counts = Problem::ALL.map(|problem| (problem, adapters_with(&|other| other == problem)));
        let bad_names = adapters_with(&|problem| problem != Problem::Unanswered);
        let mut notes = notes(&adapters);
        notes.extend((!records.sees_everything).then_some(FabricNote::PartialView));
        let adapters = adapters.len();
        ports.retain(|port| criteria.lists_all || criteria.selected.is_some() || !port.problems.is_empty());
        // So that duplicates, and the ports of one node, stand together.
        ports.sort_by(|a, b| (&a.problems, &a.name, a.guid, a.port).cmp(&(&b.problems, &b.name, b.guid, b.port)));
        Fabric {
            sm_guid: records.sm_guid,
            ports: records.ports.clone(),
            adapters,
            bad_names,
            counts: counts.into_iter().filter(|&(_, adapters)| adapters > 0).collect(),
            error: records.own_names.error.clone(),
            notes,
            findings: ports,
        }
    }

    /// Those whose cables [`Fabric::locate`] wants.
    pub fn lids_of_findings(&self) -> BTreeSet<u16> {
        // LID 0 is a port that the SM has found and not yet set up.
        self.findings.iter().map(|finding| finding.lid).filter(|&lid| lid != 0).collect()
    }

    pub fn locate(&mut self, nodes: &[Node], cables: &[Cable], map: &NodeNameMap) {
        let nodes: HashMap<u16, &Node> = nodes.iter().map(|node| (node.lid, node)).collect();
        let cables: HashMap<u16, &Cable> = cables.iter().map(|cable| (cable.from_lid, cable)).collect();
        let peer_of = |lid: u16| {
            let cable = cables.get(&lid)?;
            let mut peer = Peer::new(nodes.get(&cable.to_lid)?, cable.to_port);
            if let Some(name) = map.name_of(peer.guid) {
                peer.name = name.to_owned();
            }
            Some(peer)
        };
        for finding in &mut self.findings {
            finding.peer = peer_of(finding.lid);
        }
    }

    pub fn verdict(&self) -> Exit {
        match self.bad_names {
            0 if self.counts.is_empty() && self.error.is_none() => Exit::Right,
            0 => Exit::Unverified,
            _ => Exit::Wrong,
        }
    }
}

fn notes(adapters: &[&AdapterPort]) -> Vec<FabricNote> {
    let (mut openibd, mut device, mut ignored, mut not_two_words) = (0, 0, 0, Vec::new());
    for adapter in adapters {
        if adapter.ignored {
            ignored += 1;
            continue;
        }
        let name = Text::new(&adapter.name);
        match Style::of(&name) {
            Some(Style::Openibd) => openibd += 1,
            Some(Style::Device) => device += 1,
            None => {}
        }
        if adapter.problems.is_empty() && !quality::is_two_words(&name) {
            not_two_words.push(name);
        }
    }
    let shapes = |example: &Text| FabricNote::NotTwoWords { adapters: not_two_words.len(), example: example.clone() };
    let notes = [
        (openibd > 0 && device > 0).then_some(FabricNote::MixedStyles { openibd, device }),
        not_two_words.first().map(shapes),
        (ignored > 0).then_some(FabricNote::Ignored(ignored)),
    ];
    notes.into_iter().flatten().collect()
}
