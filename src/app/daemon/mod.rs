//! The daemon: its loop, the server of its socket, and the repairs that it does for `--once`.

mod event_loop;
mod repairs;
pub mod server;

pub use event_loop::{Options, run};
