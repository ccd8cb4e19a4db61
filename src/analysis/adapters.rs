//! Which of a fabric's nodes an audit is about.

use std::collections::HashSet;

use crate::naming::{Ignored, quality};
use crate::wire::node_record::{Node, NodeKind};

/// The records of the nodes that a host should have named.
pub(super) fn adapters(nodes: &[Node]) -> impl Iterator<Item = &Node> {
    nodes.iter().filter(|node| node.kind == NodeKind::Adapter && !quality::is_aggregation_node(&node.name))
}

/// One record for each such node that the settings do not leave out.
pub(super) fn judged_adapters<'a>(nodes: &'a [Node], ignored: &Ignored) -> impl Iterator<Item = &'a Node> {
    let mut seen = HashSet::new();
    adapters(nodes).filter(move |node| !ignored.has(node.guid, &node.name) && seen.insert(node.guid))
}
