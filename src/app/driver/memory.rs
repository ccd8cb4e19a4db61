//! What an engine leaves under `/run` for the next one, be that a daemon's or a command's.
//!
//! Only a write shows that a driver takes no name, and `status` must not try one. And a card's text
//! tells its number, or that it is ours, only for as long as nobody changes it or the format.

use crate::engine::Memory;
use crate::linux::root::Root;
use crate::linux::run_dir;

const FILE: &str = "memory";

pub fn recall(root: &Root) -> Memory {
    serde_json::from_slice(&run_dir::read(root, FILE)).unwrap_or_default()
}

pub fn save(root: &Root, memory: Memory) {
    // The next engine may take its name from elsewhere.
    let memory = Memory { host: None, ..memory };
    run_dir::write(root, FILE, &serde_json::to_vec(&memory).unwrap_or_default()).ok();
}
