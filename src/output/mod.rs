//! Tables, JSON, metrics, and every sentence of the log and of advice. Nothing here does I/O.

pub mod advice;
pub mod audit;
mod card_metrics;
pub mod errors;
mod exposition;
mod hardware;
pub mod health;
mod json;
pub mod log;
pub mod preview;
pub mod prometheus;
mod report;
mod status;
mod status_table;
pub mod table;

pub use card_metrics::pcie_metrics;
pub use json::json;
pub use report::{Report, Source, summary};
