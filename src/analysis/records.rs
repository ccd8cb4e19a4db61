//! What an audit reads from a fabric, before it judges any of it.

use serde::Serialize;

use super::ask_nodes::OwnNames;
use crate::model::{Guid, PortNumber};
use crate::wire::node_record::Node;

/// A port of this host, or a device whose ports are not known. The name is not escaped.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Place {
    pub device: String,
    pub port: Option<PortNumber>,
}

/// What was read from one fabric.
#[derive(Debug)]
pub struct FabricRecords {
    pub sm_guid: Guid,
    /// This host's ports on it, starting with the one that it was read through.
    pub ports: Vec<Place>,
    /// Whether that port is a full member of the default partition, from which the SA hides no node.
    pub sees_everything: bool,
    pub nodes: Vec<Node>,
    pub own_names: OwnNames,
}
