//! Every decision about writing, asking and notifying, with no I/O and no clock.
//!
//! A driver feeds [`Engine::handle`] with events, runs the jobs that [`Engine::poll`] returns, and
//! sleeps until [`Engine::deadline`]. The daemon, every command and the simulations all do so.

mod check;
mod context;
mod device;
mod failing;
mod host_engine;
mod inquiry;
mod log;
mod names;
mod pacing;
mod port;
mod port_poll;
mod query_limit;
mod replies;
mod schedule;
mod size_hint;
mod snapshot;
mod trap_limiter;
mod verdict;
mod writer;

pub use context::Duties;
pub use host_engine::{Engine, Event};
pub use inquiry::{Inquiry, SaRequest};
pub use log::{LogEntry, LogMessage};
pub use names::Memory;
pub use pacing::Pacing;
pub use query_limit::{MAX_QUERIES, QueryLimit};
pub use snapshot::{Actions, Counters, Reason, Row, Snapshot, Verdict};
