//! What the loop does itself. Nothing here waits for anything outside.

pub mod log_sink;
pub mod notify;
pub mod presence;
pub mod pulse;
pub mod run_dir;
pub mod subscriptions;
pub mod watcher;
