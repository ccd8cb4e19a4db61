//! Which of a fabric's nodes an audit is about.

use std::collections::HashSet;

use crate::model::Guid;
use crate::naming::{Ignored, quality};
use crate::wire::node_record::{Node, NodeKind};

/// One record for each port of the nodes that a host should have named. An XDR port may have one for each plane.
pub(super) fn adapter_ports(nodes: &[Node]) -> impl Iterator<Item = &Node> {
    let mut seen = HashSet::with_capacity(nodes.len());
    let is_adapter = |node: &&Node| node.kind == NodeKind::Adapter && !quality::is_aggregation_node(&node.name);
    nodes.iter().filter(is_adapter).filter(move |node| seen.insert((node.guid, node.port_guid, node.lid)))
}

/// One record for each such node that the settings do not leave out.
pub(super) fn judged_adapters<'a>(nodes: &'a [Node], ignored: &Ignored) -> impl Iterator<Item = &'a Node> {
    let mut seen = HashSet::new();
    adapter_ports(nodes).filter(move |node| !ignored.has(node.guid, &node.name) && seen.insert(node.guid))
}

/// Whether this is the subnet between a GPU board's NVSwitches: its SM is on this host, and no other host is on it.
pub fn is_board_subnet(sm_guid: Guid, nodes: &[Node], own_adapters: &HashSet<Guid>) -> bool {
    let is_own = |node: &Node| own_adapters.contains(&node.guid);
    nodes.iter().any(|node| node.port_guid == sm_guid && is_own(node))
        && adapter_ports(nodes).all(|node| is_own(node) || quality::is_gpu(&node.name))
}
