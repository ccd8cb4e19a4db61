//! The program: the command line, the daemon, the commands, and what joins both to the engine.

mod cli;
pub mod commands;
pub mod daemon;
pub mod driver;
mod log;
pub mod protocol;
pub mod runtime;
mod throttle;

pub use cli::main;
