//! The hidden commands that the packages' scripts call.

use crate::config::Sources;
use crate::linux::pool::Pool;
use crate::model::{Exit, Fatal};

#[derive(clap::Subcommand)]
pub enum Command {}

/// `cli` describes the whole command line.
pub async fn run(_pool: &Pool, _own: Sources, command: &Command, _cli: clap::Command) -> Result<Exit, Fatal> {
    match *command {}
}
