//! What joins the engine to the system, for the daemon and the commands alike.

pub mod hostname_reader;
mod jobs;
pub mod memory;
pub mod nameless;
pub mod queries;
pub mod runner;
pub mod settings_file;
