//! Judging fabrics, links and firmware, from records that others have fetched.

pub mod adapter_port;
pub mod adapters;
pub mod ask_nodes;
pub mod audit;
pub mod card;
pub mod criteria;
pub mod expected;
pub mod fabric;
pub mod host_list;
mod host_table;
pub mod inventory;
mod lines;
pub mod link;
pub mod node_name_map;
pub mod peer;
pub mod records;
