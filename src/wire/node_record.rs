//! The SA's NodeRecord: what the SM holds about one port of a node.

use serde::{Deserialize, Serialize};
use zerocopy::big_endian::{U16, U32, U64};
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes, KnownLayout};

use super::mad::{self, Mad, ReplyError};
use crate::model::{Guid, Text};

pub const ATTRIBUTE: u16 = 0x0011;
const BY_LID: u64 = 0x1;
const BY_NODE_GUID: u64 = 0x80;
const BY_PORT_GUID: u64 = 0x100;

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct NodeRecord {
    pub lid: U16,
    reserved: U16,
    base_version: u8,
    class_version: u8,
    pub node_type: u8,
    port_count: u8,
    system_guid: U64,
    pub node_guid: U64,
    pub port_guid: U64,
    partition_capacity: U16,
    device_id: U16,
    revision: U32,
    pub port_number: u8,
    vendor_id: [u8; 3],
    description: [u8; 64],
}

impl NodeRecord {
    /// With the node's GUID as well as the port's, OpenSM finds the record in a third of the time.
    pub fn request(node: Option<Guid>, port: Guid, transaction: u32) -> Mad {
        let record = NodeRecord {
            node_guid: node.map_or(0, |guid| guid.0).into(),
            port_guid: port.0.into(),
            ..NodeRecord::new_zeroed()
        };
        let mask = BY_PORT_GUID | node.map_or(0, |_| BY_NODE_GUID);
        mad::sa_request(mad::METHOD_GET, ATTRIBUTE, mask, record.as_bytes(), transaction)
    }

    pub fn request_by_lid(lid: u16, transaction: u32) -> Mad {
        let record = NodeRecord { lid: lid.into(), ..NodeRecord::new_zeroed() };
        mad::sa_request(mad::METHOD_GET, ATTRIBUTE, BY_LID, record.as_bytes(), transaction)
    }

    /// For a port that has several records, where a Get fails.
    pub fn table_request_by_guid(port: Guid, transaction: u32) -> Mad {
        let record = NodeRecord { port_guid: port.0.into(), ..NodeRecord::new_zeroed() };
        mad::sa_request(mad::METHOD_GET_TABLE, ATTRIBUTE, BY_PORT_GUID, record.as_bytes(), transaction)
    }

    pub fn table_request(transaction: u32) -> Mad {
        mad::sa_request(mad::METHOD_GET_TABLE, ATTRIBUTE, 0, &[], transaction)
    }

    pub fn from_reply(reply: &[u8]) -> Result<NodeRecord, ReplyError> {
        mad::sa_record(reply)
    }

    pub fn description(&self) -> Text {
        Text::new(self.description)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NodeKind {
    Adapter,
    Switch,
    Router,
    Other,
}

/// What a record says, as values. An adapter has one for each port that is on the fabric.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "PackedNode", into = "PackedNode")]
pub struct Node {
    pub kind: NodeKind,
    pub guid: Guid,
    /// The system image GUID, which the functions of one card share. It can be 0.
    pub system_guid: Guid,
    pub port_guid: Guid,
    pub port: u8,
    pub lid: u16,
    pub name: Text,
}

/// How a worker hands over a table of thousands. With field names and GUIDs as text, that costs more than the query.
type PackedNode = (NodeKind, u64, u64, u64, u8, u16, Text);

impl From<Node> for PackedNode {
    fn from(node: Node) -> PackedNode {
        (node.kind, node.guid.0, node.system_guid.0, node.port_guid.0, node.port, node.lid, node.name)
    }
}

impl From<PackedNode> for Node {
    fn from((kind, guid, system_guid, port_guid, port, lid, name): PackedNode) -> Node {
        Node { kind, guid: Guid(guid), system_guid: Guid(system_guid), port_guid: Guid(port_guid), port, lid, name }
    }
}

impl Node {
    pub fn from_reply(reply: &[u8]) -> Result<Node, ReplyError> {
        mad::sa_record(reply).map(Node::of)
    }

    pub fn from_table(reply: &[u8]) -> Result<Vec<Node>, ReplyError> {
        Ok(mad::sa_table(reply)?.into_iter().map(Node::of).collect())
    }

    fn of(record: NodeRecord) -> Node {
        Node {
            kind: match record.node_type {
                1 => NodeKind::Adapter,
                2 => NodeKind::Switch,
                3 => NodeKind::Router,
                _ => NodeKind::Other,
            },
            guid: Guid(record.node_guid.get()),
            system_guid: Guid(record.system_guid.get()),
            port_guid: Guid(record.port_guid.get()),
            port: record.port_number,
            lid: record.lid.get(),
            name: record.description(),
        }
    }
}
