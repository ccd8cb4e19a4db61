//! What the loop does itself. Nothing here waits for anything outside.

pub mod subscriptions;
pub mod watcher;
