//! Fabrics made of names, and audits of them.

use nodedescd::analysis::ask_nodes::OwnNames;
use nodedescd::analysis::audit::{Audit, UnreadPorts};
use nodedescd::analysis::criteria::Criteria;
use nodedescd::analysis::expected::Expected;
use nodedescd::analysis::records::{FabricRecords, Place};
use nodedescd::config::{Settings, Sources};
use nodedescd::model::Guid;
use nodedescd::naming::HostWords;
use nodedescd::wire::link_record::Cable;
use nodedescd::wire::node_record::Node;
use nodedescd::wire::node_record::NodeKind::Adapter;

use crate::node;

pub const SWITCH: u16 = 900;
pub const FACTORY: &str = "MT4119 ConnectX5   Mellanox Technologies";

pub fn place(device: &str) -> Place {
    Place { device: device.to_owned(), port: Some(1) }
}

pub fn adapters(first_lid: u16, names: &[impl AsRef<[u8]>]) -> Vec<Node> {
    names.iter().zip(first_lid..).map(|(name, lid)| node(Adapter, lid, name)).collect()
}

pub fn second_port(first: &Node, lid: u16) -> Node {
    Node { port: 2, port_guid: Guid(lid.into()), lid, ..first.clone() }
}

pub fn records(device: &str, nodes: &[Node]) -> FabricRecords {
    let (ports, nodes) = (vec![place(device)], nodes.to_vec());
    FabricRecords { sm_guid: Guid(1), ports, sees_everything: true, nodes, own_names: OwnNames::default() }
}

/// Each adapter hangs on the switch's port of the same number as its LID.
pub fn audit_with(records: &[FabricRecords], unread: UnreadPorts, criteria: &Criteria) -> Audit {
    let mut audit = Audit::new(records, unread, criteria);
    let cable = |from_lid| Cable { from_lid, from_port: 1, to_lid: SWITCH, to_port: from_lid as u8 };
    for (fabric, records) in audit.fabrics.iter_mut().zip(records) {
        let cables: Vec<Cable> = fabric.lids_of_findings().into_iter().map(cable).collect();
        fabric.locate(&records.nodes, &cables, &criteria.node_name_map);
    }
    audit
}

/// Of fabrics behind `mlx5_0`, `mlx5_1` and so on.
pub fn audit(fabrics: &[&[Node]], criteria: &Criteria) -> Audit {
    let fabrics = fabrics.iter().enumerate().map(|(number, nodes)| records(&format!("mlx5_{number}"), nodes));
    audit_with(&Vec::from_iter(fabrics), UnreadPorts::default(), criteria)
}

/// Of one fabric whose nodes were asked.
pub fn audit_asked(nodes: &[Node], own_names: OwnNames, criteria: &Criteria) -> Audit {
    audit_with(&[FabricRecords { own_names, ..records("mlx5_0", nodes) }], UnreadPorts::default(), criteria)
}

pub fn unaudited(devices: &[&str], error: &str) -> UnreadPorts {
    let mut unread = UnreadPorts::default();
    devices.iter().for_each(|device| unread.cannot_audit(place(device), error.to_owned()));
    unread
}

fn list(hosts: &str, words: &HostWords) -> Option<Expected> {
    Expected::new(hosts.split_whitespace().map(str::to_owned).collect(), words)
}

pub fn settings(file: &str) -> Settings {
    Sources { file: file.to_owned(), ..Sources::default() }.settings().unwrap().0
}

/// For `audit HOST...`.
pub fn choosing(hosts: &str, criteria: Criteria) -> Criteria {
    Criteria { selected: list(hosts, &criteria.host_words), ..criteria }
}

/// With the text of a settings file, and the hosts of `--expect`.
pub fn criteria(file: &str, hosts: &str) -> Criteria {
    let settings = settings(file);
    let host_words = HostWords::new(&settings.rules);
    Criteria { expected: list(hosts, &host_words), host_words, ignored: settings.audit_ignore, ..Criteria::default() }
}

pub fn expecting(hosts: &str) -> Criteria {
    criteria("", hosts)
}
