//! The hidden commands that the packages' scripts call.

mod completions;
mod image_format;
mod openibd_hint;

use super::stdout;
use crate::config::Sources;
use crate::linux::pool::Pool;
use crate::model::{Exit, Fatal};

#[derive(clap::Subcommand)]
pub enum PackagingCommand {
    /// Print the script that completes the command line in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the unit's RDMA_NDD_ND_FORMAT, or fail if an initramfs could not write the names that the unit does
    ImageFormat,
    /// Say which of openibd's names the settings would change, and how to keep them
    OpenibdHint,
}

/// `cli` describes the whole command line.
pub async fn run(pool: &Pool, own: Sources, command: &PackagingCommand, cli: clap::Command) -> Result<Exit, Fatal> {
    let text = match command {
        PackagingCommand::Completions { shell } => completions::script(*shell, cli),
        PackagingCommand::ImageFormat => image_format::read(pool).await?,
        PackagingCommand::OpenibdHint => openibd_hint::compose(pool, own).await?,
    };
    stdout::print(&text)?;
    Ok(Exit::Right)
}
