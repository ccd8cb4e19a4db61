//! A file for each command, the client of the daemon's socket, and what the commands share.

pub mod audit;
mod audit_queries;
pub mod client;
pub mod connection;
mod hardware;
pub mod health;
pub mod look;
pub mod once;
pub mod packaging;
pub mod preview;
mod progress;
pub mod reload;
pub mod status;
mod stdout;
pub mod survey;
mod textfile;
