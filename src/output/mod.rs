//! Tables, JSON, metrics, and every sentence of the log and of advice. Nothing here does I/O.

pub mod advice;
mod audit;
pub mod errors;
mod hardware;
mod json;
pub mod log;
pub mod preview;
pub mod prometheus;
mod report;
mod status;
pub mod table;

pub use json::json;
pub use report::{Report, Source, summary};
