//! What tells the loop that something has changed. Nothing here waits for anything outside.

pub mod carriers;
pub mod subscriptions;
pub mod watcher;
