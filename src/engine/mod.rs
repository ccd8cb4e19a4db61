//! Every decision about writing, asking and notifying, with no I/O and no clock.
//!
//! A driver feeds [`Engine::handle`] with events, runs the jobs that [`Engine::poll`] returns, and
//! sleeps until [`Engine::deadline`]. The daemon, every command and the simulations all do so.
//!
//! The engine has a `device` for each card, which has a `writer` and its `ports`. An Active `port` has a `repair`,
//! which its `pacer`, `notices` and `misses` time. `schedule` starts a device's jobs, and `verdict` judges it.

mod context;
mod device;
mod failing;
mod host_engine;
mod inquiry;
mod log;
mod misses;
mod names;
mod notices;
mod pacer;
mod pacing;
mod port;
mod ports;
mod query_limit;
mod read_failures;
mod repair;
mod schedule;
mod snapshot;
mod trap_limiter;
mod verdict;
mod writer;

pub use context::Mode;
pub use host_engine::{Engine, Event};
pub use inquiry::{Inquiry, SaRequest};
pub use log::{LogEntry, LogMessage};
pub use names::Memory;
pub use pacing::Pacing;
pub use query_limit::{MAX_QUERIES, QueryLimit};
pub use snapshot::{Actions, Counters, Reason, Row, Snapshot, Verdict};
