//! Every decision about writing, asking and notifying, with no I/O and no clock.
//!
//! A driver feeds [`Engine::handle`] with events, runs the jobs that [`Engine::poll`] returns, and
//! sleeps until [`Engine::deadline`]. The daemon, every command and the simulations all do so.

mod check;
mod context;
mod device;
mod failing;
mod host;
mod inquiry;
mod name_review;
mod note;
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
pub use host::{Engine, Event};
pub use inquiry::{Inquiry, Request};
pub use note::{News, Note};
pub use pacing::Pacing;
pub use query_limit::{MAX_QUERIES, QueryLimit};
pub use snapshot::{Actions, Counters, DevicePorts, Memory, Reason, Row, Snapshot, Verdict};
