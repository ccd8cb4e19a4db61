//! Judging each port of each adapter, and finding out whose it is. Both take all fabrics together.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::adapters::adapter_ports;
use super::criteria::Criteria;
use super::expected::is_same_host;
use super::host_list::is_hostname;
use super::peer::Peer;
use super::records::FabricRecords;
use crate::model::{Guid, Text};
use crate::naming::quality::{self, Problem};
use crate::wire::node_record::Node;

/// One port of an adapter. The strings are not escaped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct AdapterPort {
    pub lid: u16,
    /// The node's.
    pub guid: Guid,
    pub system_guid: Guid,
    pub port: u8,
    /// As the SM holds it.
    pub name: String,
    /// As the node has it, where that differs.
    pub own_name: Option<String>,
    /// As the node-name-map has it, where that differs.
    pub mapped_name: Option<String>,
    /// The host that its name identifies.
    pub host: Option<String>,
    /// The host that something else points to, where the name identifies none.
    pub probable_host: Option<String>,
    pub problems: Vec<Problem>,
    /// The settings leave it out, so it has no problems.
    pub ignored: bool,
    pub peer: Option<Peer>,
    /// The card has lost its name, and the SM has the last good copy.
    #[serde(skip)]
    pub has_lost_name: bool,
}

impl AdapterPort {
    pub fn likely_host(&self) -> Option<&str> {
        self.host.as_deref().or(self.probable_host.as_deref())
    }

    fn judge(node: &Node, is_shared: bool, answer: Option<&Option<Text>>, criteria: &Criteria) -> AdapterPort {
        let ignored = criteria.ignored.has(node.guid, &node.name);
        let mut problems = quality::problems(&node.name, &criteria.placeholders);
        let is_nameless = problems.iter().any(|problem| problem.is_nameless());
        let host_at_sm = if is_nameless { None } else { criteria.host_in(&node.name) };
        let own_name = answer.and_then(Option::as_ref).filter(|&own| !ignored && *own != node.name);
        let own_host = own_name.and_then(|name| criteria.host_of(name));
        if is_shared && !is_nameless {
            problems.insert(0, Problem::Duplicate);
        }
        problems.extend(own_name.map(|_| Problem::Stale));
        problems.extend((answer == Some(&None)).then_some(Problem::Unanswered));
        let has_lost_name = own_name.is_some() && own_host.is_none() && !is_nameless;
        let name = node.name.to_string_lossy().into_owned();
        AdapterPort {
            lid: node.lid,
            guid: node.guid,
            system_guid: node.system_guid,
            port: node.port,
            own_name: own_name.map(|name| name.to_string_lossy().into_owned()),
            mapped_name: criteria.node_name_map.name_of(node.guid).filter(|&mapped| mapped != name).map(str::to_owned),
            name,
            // A card that was reset has lost the host that the SM still knows.
            host: own_host.or(host_at_sm),
            probable_host: None,
            problems: if ignored { Vec::new() } else { problems },
            ignored,
            peer: None,
            has_lost_name,
        }
    }
}

/// The ports of each fabric.
pub(super) fn judge_all(fabrics: &[FabricRecords], criteria: &Criteria) -> Vec<Vec<AdapterPort>> {
    // `None` is a name that several adapters have. A two-port card is one adapter, even on two fabrics.
    let mut only_adapters = HashMap::<&Text, Option<Guid>>::new();
    let nodes: Vec<Vec<&Node>> = fabrics.iter().map(|fabric| adapter_ports(&fabric.nodes).collect()).collect();
    for node in nodes.iter().flatten().filter(|node| !criteria.ignored.has(node.guid, &node.name)) {
        only_adapters.entry(&node.name).or_insert(Some(node.guid)).take_if(|guid| *guid != node.guid);
    }
    let judge_fabric = |(fabric, nodes): (&FabricRecords, Vec<&Node>)| {
        let judge = |node: &Node| {
            let is_shared = only_adapters.get(&node.name) == Some(&None);
            AdapterPort::judge(node, is_shared, fabric.own_names.answers.get(&node.guid), criteria)
        };
        nodes.into_iter().map(judge).collect()
    };
    let mut ports: Vec<Vec<AdapterPort>> = fabrics.iter().zip(nodes).map(judge_fabric).collect();
    let card_hosts = card_hosts(&ports);
    for port in ports.iter_mut().flatten().filter(|port| port.host.is_none()) {
        port.probable_host = probable_host(port, &card_hosts, criteria);
    }
    ports
}

/// For each card with a nameless function, the host that its other functions name. They share a system image GUID.
fn card_hosts(fabrics: &[Vec<AdapterPort>]) -> HashMap<Guid, String> {
    let ports = || fabrics.iter().flatten().filter(|port| port.system_guid != Guid(0));
    let cards: HashSet<Guid> = ports().filter(|port| port.host.is_none()).map(|port| port.system_guid).collect();
    let mut hosts = HashMap::<Guid, Vec<&str>>::new();
    for port in ports().filter(|port| cards.contains(&port.system_guid)) {
        hosts.entry(port.system_guid).or_default().extend(port.host.as_deref());
    }
    // The functions of a multi-host card disagree, and so do virtual functions in virtual machines.
    let agreed = hosts.into_iter().filter_map(|(card, hosts)| {
        let fullest = hosts.iter().max_by_key(|host| host.len())?;
        hosts.iter().all(|host| is_same_host(host, fullest)).then(|| (card, fullest.to_string()))
    });
    agreed.collect()
}

/// What is so today counts before the map, since cards move between hosts.
fn probable_host(port: &AdapterPort, card_hosts: &HashMap<Guid, String>, criteria: &Criteria) -> Option<String> {
    let this_host = || criteria.own_adapters.get(&port.guid).and_then(|_| criteria.host_of(&criteria.own_hostname));
    let by_map = || criteria.host_of(&Text::new(port.mapped_name.as_ref()?));
    card_hosts.get(&port.system_guid).cloned().or_else(this_host).or_else(by_map).filter(|host| is_hostname(host))
}
