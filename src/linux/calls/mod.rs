//! The calls that may block: on a card's firmware, on a fabric, or on a file system.

mod ask_nodes;
pub mod device;
pub mod files;
pub mod firmware;
mod gpu_board;
pub mod hostname;
pub mod identify;
mod nldev_lookup;
pub mod pcie;
pub mod port;
mod port_kind;
pub mod sa;
pub mod trap_gap;
mod umad;
pub mod unit_environment;
