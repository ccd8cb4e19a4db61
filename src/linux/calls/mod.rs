//! The calls that may block: on a card's firmware, on a fabric, or on a file system.

mod ask_nodes;
pub mod device;
pub mod files;
pub mod firmware;
pub mod hostname;
pub mod identify;
mod nldev_lookup;
pub mod port;
pub mod sa;
pub mod systemctl;
pub mod trap_gap;
mod umad;
