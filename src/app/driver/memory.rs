//! What an engine leaves under `/run` for the next one, be that a daemon's or a command's.
//!
//! Only a write shows that a driver takes no name, and `status` must not try one. And a card's text
//! tells its number, or that it is ours, only for as long as nobody changes it or the format.

use crate::engine::Memory;
use crate::linux::root::Root;
use crate::linux::{presence, run_dir};

const FILE: &str = "memory";

pub fn recall(root: &Root) -> Memory {
    let mut memory: Memory = serde_json::from_slice(&run_dir::read_note(root, FILE)).unwrap_or_default();
    memory.numbering.is_restart = presence::has_daemon_run(root);
    memory
}

/// `left` is what is there already.
pub fn leave(root: &Root, memory: Memory, left: &mut Memory) {
    // The next engine may take its name from elsewhere.
    let memory = Memory { host: None, ..memory };
    if memory != *left {
        run_dir::write_note(root, FILE, &serde_json::to_vec(&memory).unwrap_or_default()).ok();
        *left = memory;
    }
}
