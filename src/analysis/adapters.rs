//! Which of a fabric's nodes an audit is about.

use std::collections::HashSet;

use crate::naming::quality;
use crate::wire::node_record::{Node, NodeKind};

/// The records of the nodes that a host should have named.
pub(super) fn adapters(nodes: &[Node]) -> impl Iterator<Item = &Node> {
    nodes.iter().filter(|node| node.kind == NodeKind::Adapter && !quality::is_aggregation_node(&node.name))
}

/// One record for each such node.
pub(super) fn distinct_adapters(nodes: &[Node]) -> impl Iterator<Item = &Node> {
    let mut seen = HashSet::new();
    adapters(nodes).filter(move |node| seen.insert(node.guid))
}
