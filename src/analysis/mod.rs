//! Judging fabrics, links and firmware, from records that others have fetched.

mod adapters;
pub mod ask_nodes;
pub mod audit;
pub mod card;
pub mod fabric;
pub mod host_list;
pub mod inventory;
pub mod link;
pub mod peer;
