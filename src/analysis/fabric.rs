//! Judging all the names of one fabric.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::Serialize;

use super::adapters::{adapters, distinct_adapters};
use super::ask_nodes::OwnNames;
use super::peer::Peer;
use crate::model::{Exit, Guid, PortNumber, Text};
use crate::naming::quality::{self, Problem, Style};
use crate::wire::link_record::Cable;
use crate::wire::node_record::Node;

/// A port of this host, or a device whose ports are not known. The name is not escaped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Place {
    pub device: String,
    pub port: Option<PortNumber>,
}

/// One port of an adapter. The strings are not escaped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub lid: u16,
    /// The node's.
    pub guid: Guid,
    pub port: u8,
    /// As the SM holds it.
    pub name: String,
    /// As the node has it, where that differs.
    pub own_name: Option<String>,
    pub problems: Vec<Problem>,
    pub peer: Option<Peer>,
}

/// The counts are of adapters, however many ports each has.
#[derive(Clone, Debug, Serialize)]
pub struct Fabric {
    pub sm_guid: Guid,
    /// This host's ports on it.
    pub ports: Vec<Place>,
    pub adapters: usize,
    pub bad_names: usize,
    pub counts: BTreeMap<Problem, usize>,
    /// Why some nodes were not asked.
    pub error: Option<String>,
    pub notes: Vec<String>,
    pub findings: Vec<Finding>,
}

impl Fabric {
    pub fn judge(sm_guid: Guid, nodes: &[Node], own_names: &OwnNames, placeholders: &[String]) -> Fabric {
        let mut bearers = HashMap::<&Text, usize>::new();
        distinct_adapters(nodes).for_each(|node| *bearers.entry(&node.name).or_default() += 1);
        let examine = |node: &Node| {
            let is_shared = bearers.get(&node.name).is_some_and(|&count| count > 1);
            Finding::of(node, is_shared, own_names.answers.get(&node.guid), placeholders)
        };
        let mut findings: Vec<Finding> = adapters(nodes).filter_map(examine).collect();
        // So that duplicates, and the ports of one node, stand together.
        findings.sort_by(|a, b| (&a.problems, &a.name, a.guid, a.port).cmp(&(&b.problems, &b.name, b.guid, b.port)));
        let mut afflicted = BTreeMap::<Problem, HashSet<Guid>>::new();
        for finding in &findings {
            for &problem in &finding.problems {
                afflicted.entry(problem).or_default().insert(finding.guid);
            }
        }
        let bad = afflicted.iter().filter(|&(&problem, _)| problem != Problem::Unanswered);
        Fabric {
            sm_guid,
            ports: Vec::new(),
            adapters: bearers.values().sum(),
            bad_names: bad.flat_map(|(_, guids)| guids).collect::<HashSet<_>>().len(),
            counts: afflicted.iter().map(|(&problem, guids)| (problem, guids.len())).collect(),
            error: own_names.error.clone(),
            notes: mixed_styles(nodes).into_iter().collect(),
            findings,
        }
    }

    /// Those whose cables [`Fabric::locate`] wants.
    pub fn lids_of_findings(&self) -> BTreeSet<u16> {
        // LID 0 is a port that the SM has found and not yet set up.
        self.findings.iter().map(|finding| finding.lid).filter(|&lid| lid != 0).collect()
    }

    pub fn locate(&mut self, nodes: &[Node], cables: &[Cable]) {
        let nodes: HashMap<u16, &Node> = nodes.iter().map(|node| (node.lid, node)).collect();
        let cables: HashMap<u16, &Cable> = cables.iter().map(|cable| (cable.from_lid, cable)).collect();
        for finding in &mut self.findings {
            let cable = cables.get(&finding.lid);
            finding.peer = cable.and_then(|cable| Some(Peer::new(nodes.get(&cable.to_lid)?, cable.to_port)));
        }
    }

    pub fn verdict(&self) -> Exit {
        match self.bad_names {
            0 if self.findings.is_empty() && self.error.is_none() => Exit::Right,
            0 => Exit::Unverified,
            _ => Exit::Wrong,
        }
    }
}

impl Finding {
    fn of(node: &Node, is_shared: bool, answer: Option<&Option<Text>>, placeholders: &[String]) -> Option<Finding> {
        let mut problems = quality::problems(&node.name, placeholders);
        if is_shared && !problems.iter().any(|problem| problem.is_nameless()) {
            problems.insert(0, Problem::Duplicate);
        }
        let own_name = answer.and_then(Option::as_ref).filter(|&own| *own != node.name);
        problems.extend(own_name.map(|_| Problem::Stale));
        problems.extend((answer == Some(&None)).then_some(Problem::Unanswered));
        (!problems.is_empty()).then(|| Finding {
            lid: node.lid,
            guid: node.guid,
            port: node.port,
            name: node.name.to_string_lossy().into_owned(),
            own_name: own_name.map(|name| name.to_string_lossy().into_owned()),
            problems,
            peer: None,
        })
    }
}

fn mixed_styles(nodes: &[Node]) -> Option<String> {
    let count = |style| distinct_adapters(nodes).filter(|node| Style::of(&node.name) == Some(style)).count();
    let (openibd, device) = (count(Style::Openibd), count(Style::Device));
    (openibd > 0 && device > 0).then(|| format!("two styles are mixed: {openibd} like HCA-1, and {device} like mlx5_0"))
}
