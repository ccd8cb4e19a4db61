//! Bytes to types and back. Nothing here does I/O, and no input makes it panic.

pub mod devlink;
pub mod link_record;
pub mod mad;
pub mod netlink;
pub mod nldev;
pub mod node_description;
pub mod node_record;
pub mod path_record;
pub mod port_info_record;
pub mod route;
pub mod sm_info_record;
pub mod trap;
pub mod uevent;
pub mod umad;
