//! Running calls that can block, without being held up by them.
//!
//! A firmware command sleeps uninterruptibly for up to a minute, and a process cannot end while one
//! of its threads does. So such calls run in forked workers, which can be left behind. One worker
//! does a whole batch and exits; more join in only when it is stuck.

mod batch;
mod queue;
mod worker;

pub use queue::Pool;
pub use worker::Worker;
