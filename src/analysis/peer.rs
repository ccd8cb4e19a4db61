//! The far end of a cable.

use serde::Serialize;

use crate::model::Guid;
use crate::wire::node_record::{Node, NodeKind};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Peer {
    pub kind: NodeKind,
    /// Not escaped.
    pub name: String,
    pub guid: Guid,
    pub lid: u16,
    pub port: u8,
}

impl Peer {
    pub fn new(node: &Node, port: u8) -> Peer {
        Peer { kind: node.kind, name: node.name.to_string_lossy().into_owned(), guid: node.guid, lid: node.lid, port }
    }
}
