//! All that `audit` prints.

mod advice;
mod hosts_to_fix;
mod inventory;
mod metrics;
mod ports;
pub mod refusals;
mod summary;
mod table;

pub use advice::{LINK_LOST, NO_QP0};
pub use hosts_to_fix::hosts_to_fix;
pub use metrics::metrics;
