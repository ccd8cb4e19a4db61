//! Bytes to types and back. Nothing here does I/O, and no input makes it panic.

pub mod mad;
pub mod netlink;
pub mod nldev;
pub mod node_record;
pub mod route;
pub mod trap;
pub mod uevent;
pub mod umad;
