//! The daemon: its start, its loop, the server of its sockets, and the repairs that it does for `--once`.

mod event_loop;
mod repairs;
pub mod server;
mod start;
mod status_line;

pub use start::{Options, run};
