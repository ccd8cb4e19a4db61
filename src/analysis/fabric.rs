//! Judging all the names of one fabric.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::Serialize;

use super::adapters::{adapters, judged_adapters};
use super::ask_nodes::{NotAsked, OwnNames};
use super::inventory::{Expected, Sighting};
use super::peer::Peer;
use crate::model::{Exit, Guid, PortNumber, SaError, Text};
use crate::naming::Ignored;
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
    /// The machine that it seems to be in: a word of the name, or a host of `--expect`.
    pub host: Option<String>,
    pub problems: Vec<Problem>,
    /// The settings leave it out, so it has no problems.
    pub ignored: bool,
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
    pub error: Option<NotAsked>,
    pub notes: Vec<FabricNote>,
    pub findings: Vec<Finding>,
    #[serde(skip)]
    pub sightings: Vec<Sighting>,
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

/// What the settings and the command line ask of an audit.
#[derive(Debug, Default)]
pub struct Criteria {
    pub placeholders: Vec<String>,
    pub ignored: Ignored,
    pub expected: Option<Expected>,
    /// Whether an adapter with no problem is a finding too.
    pub lists_all: bool,
}

impl Fabric {
    pub fn judge(sm_guid: Guid, nodes: &[Node], own_names: &OwnNames, criteria: &Criteria) -> Fabric {
        let mut bearers = HashMap::<&Text, usize>::new();
        judged_adapters(nodes, &criteria.ignored).for_each(|node| *bearers.entry(&node.name).or_default() += 1);
        let (mut findings, mut sightings, mut ignored) = (Vec::new(), Vec::new(), HashSet::new());
        for node in adapters(nodes) {
            let is_shared = bearers.get(&node.name).is_some_and(|&count| count > 1);
            let finding = Finding::of(node, is_shared, own_names.answers.get(&node.guid), criteria);
            if let (Some(expected), Some(host)) = (&criteria.expected, &finding.host) {
                sightings.extend(expected.position(host).map(|host| Sighting { host, adapter: node.guid }));
            }
            if finding.ignored {
                ignored.insert(node.guid);
            }
            if criteria.lists_all || !finding.problems.is_empty() {
                findings.push(finding);
            }
        }
        // So that duplicates, and the ports of one node, stand together.
        findings.sort_by(|a, b| (&a.problems, &a.name, a.guid, a.port).cmp(&(&b.problems, &b.name, b.guid, b.port)));
        let mut afflicted = BTreeMap::<Problem, HashSet<Guid>>::new();
        for finding in &findings {
            for &problem in &finding.problems {
                afflicted.entry(problem).or_default().insert(finding.guid);
            }
        }
        let bad = afflicted.iter().filter(|&(&problem, _)| problem != Problem::Unanswered);
        let left_out = (!ignored.is_empty()).then_some(FabricNote::Ignored(ignored.len()));
        Fabric {
            sm_guid,
            ports: Vec::new(),
            adapters: bearers.values().sum::<usize>() + ignored.len(),
            bad_names: bad.flat_map(|(_, guids)| guids).collect::<HashSet<_>>().len(),
            counts: afflicted.iter().map(|(&problem, guids)| (problem, guids.len())).collect(),
            error: own_names.error.clone(),
            notes: [mixed_styles(nodes, criteria), odd_shapes(nodes, criteria), left_out]
                .into_iter()
                .flatten()
                .collect(),
            findings,
            sightings,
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

    pub fn is_seen_whole(&self) -> bool {
        !self.notes.contains(&FabricNote::PartialView)
    }

    pub fn verdict(&self) -> Exit {
        match self.bad_names {
            0 if self.counts.is_empty() && self.error.is_none() => Exit::Right,
            0 => Exit::Unverified,
            _ => Exit::Wrong,
        }
    }
}

impl Finding {
    fn of(node: &Node, is_shared: bool, answer: Option<&Option<Text>>, criteria: &Criteria) -> Finding {
        let ignored = criteria.ignored.has(node.guid, &node.name);
        let own_name = answer.and_then(Option::as_ref).filter(|&own| !ignored && *own != node.name);
        let mut problems = Vec::new();
        if !ignored {
            problems = quality::problems(&node.name, &criteria.placeholders);
            if is_shared && !problems.iter().any(|problem| problem.is_nameless()) {
                problems.insert(0, Problem::Duplicate);
            }
            problems.extend(own_name.map(|_| Problem::Stale));
            problems.extend((answer == Some(&None)).then_some(Problem::Unanswered));
        }
        Finding {
            lid: node.lid,
            guid: node.guid,
            port: node.port,
            name: node.name.to_string_lossy().into_owned(),
            own_name: own_name.map(|name| name.to_string_lossy().into_owned()),
            // A card that was reset has lost the host that the SM still knows.
            host: own_name.into_iter().chain([&node.name]).find_map(|name| host_of(name, criteria)),
            problems,
            ignored,
            peer: None,
        }
    }
}

fn host_of(name: &Text, criteria: &Criteria) -> Option<String> {
    if quality::is_nameless(name, &criteria.placeholders) {
        return None;
    }
    let text = name.to_string_lossy();
    let expected = quality::host_words(&text).find_map(|word| criteria.expected.as_ref()?.spelling(word));
    expected.or(quality::host_words(&text).next()).map(str::to_owned)
}

fn mixed_styles(nodes: &[Node], criteria: &Criteria) -> Option<FabricNote> {
    let count =
        |style| judged_adapters(nodes, &criteria.ignored).filter(|node| Style::of(&node.name) == Some(style)).count();
    let (openibd, device) = (count(Style::Openibd), count(Style::Device));
    (openibd > 0 && device > 0).then_some(FabricNote::MixedStyles { openibd, device })
}

fn odd_shapes(nodes: &[Node], criteria: &Criteria) -> Option<FabricNote> {
    let is_odd = |name| !quality::is_two_words(name) && quality::problems(name, &criteria.placeholders).is_empty();
    let mut odd = judged_adapters(nodes, &criteria.ignored).filter(|node| is_odd(&node.name));
    let example = odd.next()?.name.clone();
    Some(FabricNote::NotTwoWords { adapters: 1 + odd.count(), example })
}
