//! The program: the command line, the loop, the daemon's socket, and a file for each command.

mod audit;
mod cli;
mod daemon;
mod hardware;
mod health;
pub mod host_reader;
mod jobs;
mod log;
pub mod look;
mod memory;
mod once;
mod preview;
mod progress;
pub mod protocol;
mod queries;
mod repairs;
mod runner;
pub mod runtime;
mod scan_timer;
pub mod server;
pub mod service;
mod status;
mod stdout;
mod survey;

pub use cli::main;
