//! The command line.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, CommandFactory, Parser, Subcommand};
use tracing::level_filters::LevelFilter;

use super::commands::{audit, health, once, packaging, preview, reload, status};
use super::{daemon, log, runtime};
use crate::config::{FORMAT_VARIABLE, Sources};
use crate::linux::pool::Pool;
use crate::linux::root::Root;
use crate::model::{Exit, Fatal};

const LONGEST_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);

/// Keeps InfiniBand node descriptions right, on the card and at every subnet manager (SM).
///
/// With no command, runs the daemon in the foreground.
#[derive(Parser)]
#[command(
    name = "nodedescd",
    version,
    args_override_self = true,
    after_help = "Exit codes: 0 all right; 1 something is wrong; 2 bad usage or settings; 3 an SM could not be asked."
)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    /// Write, verify and repair the names, print how they stand, and exit
    #[arg(long, conflicts_with_all = ["foreground", "systemd"])]
    once: bool,

    /// With --once: give up after this long [default: 30]
    #[arg(long, value_name = "SECONDS", requires = "once", value_parser = seconds)]
    timeout: Option<Duration>,

    /// With --once: say what would be done, and change nothing
    #[arg(long, requires = "once")]
    dry_run: bool,

    /// With --once: print JSON, which says what changed
    #[arg(long, requires = "once")]
    json: bool,

    /// With --once: print only if something changed or is wrong
    #[arg(short, long, requires = "once", conflicts_with = "json")]
    quiet: bool,

    /// Stay in the foreground even when called as rdma-ndd
    #[arg(short, long)]
    foreground: bool,

    /// The same as --foreground; systemd is told of readiness either way
    #[arg(long)]
    systemd: bool,

    /// While this host has another nodedescd daemon, write nothing; take over when it has gone
    #[arg(long, conflicts_with = "once")]
    standby: bool,

    /// Read settings from FILE [default: /etc/nodedescd.toml]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,

    #[command(flatten)]
    naming: NamingOptions,

    /// Log every call to a card or an SA
    #[arg(short, long, global = true)]
    debug: bool,
}

// For the daemon, and for the commands that work out names.
#[derive(Args)]
struct NamingOptions {
    /// Name devices by FORMAT [default: "%h %d"]
    ///
    /// %h host, %H full host, %d device, %n openibd's number, %g GUID, %p PCI address
    #[arg(long)]
    format: Option<String>,

    /// Use NAME in place of the hostname
    #[arg(long, value_name = "NAME")]
    host: Option<String>,
}

#[derive(Args)]
struct WithNaming<Options: Args> {
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    naming: NamingOptions,
}

#[derive(Subcommand)]
enum Command {
    /// Show each port's wanted name, the card's and the SM's; changes nothing
    Status(WithNaming<status::Options>),
    /// List the bad names across each attached fabric; changes nothing
    Audit(audit::Options),
    /// Check the settings and print the names that they give; needs no card and no root
    Preview(WithNaming<preview::Options>),
    /// Fail only for a lasting fault of this host's own; for a scheduler's health check
    Health(health::Options),
    /// Make the daemon read its settings again, and fail if it refuses them
    #[command(hide = true)]
    Reload,
    #[command(subcommand, hide = true)]
    Packaging(packaging::PackagingCommand),
}

fn seconds(text: &str) -> Result<Duration, String> {
    let most = LONGEST_TIMEOUT.as_secs_f64();
    match text.parse::<f64>() {
        Ok(seconds) if seconds > most => Err(format!("the most is {most} seconds, which is a year")),
        Ok(seconds) if seconds > 0.0 => Ok(Duration::from_secs_f64(seconds)),
        _ => Err("expected a number of seconds above 0".to_owned()),
    }
}

pub fn main() -> Exit {
    Cli::parse().run().unwrap_or_else(|error| {
        writeln!(std::io::stderr(), "nodedescd: {error}").ok();
        error.exit
    })
}

impl Cli {
    fn run(self) -> Result<Exit, Fatal> {
        let sources = self.sources()?;
        if self.command.is_some() && (self.once || self.foreground || self.systemd || self.standby) {
            return Err(Fatal::usage("--once, --foreground, --systemd and --standby take no command"));
        }
        if self.command.is_none() && !self.once {
            let detach = is_called_rdma_ndd() && !self.foreground && !self.systemd;
            return daemon::run(sources, &daemon::Options { detach, standby: self.standby, debug: self.debug });
        }
        if self.debug {
            log::start(LevelFilter::DEBUG, false);
        }
        runtime::block_on(async {
            let exit = self.run_command(&Pool::new(Root::from_environment()), sources).await;
            log::finish().await;
            exit
        })
    }

    async fn run_command(&self, pool: &Pool, sources: Sources) -> Result<Exit, Fatal> {
        match &self.command {
            Some(Command::Status(WithNaming { options, .. })) => status::run(pool, sources, options).await,
            Some(Command::Audit(options)) => audit::run(pool, sources, options).await,
            Some(Command::Preview(WithNaming { options, .. })) => preview::run(pool, sources, options).await,
            Some(Command::Health(options)) => health::run(pool, sources, options).await,
            Some(Command::Reload) => reload::run(pool).await,
            Some(Command::Packaging(command)) => packaging::run(pool, sources, command, Cli::command()).await,
            None => {
                let timeout = self.timeout.unwrap_or(once::DEFAULT_TIMEOUT);
                let options = once::Options { timeout, dry_run: self.dry_run, json: self.json, quiet: self.quiet };
                once::run(pool, sources, &options).await
            }
        }
    }

    fn sources(&self) -> Result<Sources, Fatal> {
        // Absolute, since a detached daemon and `status` read it from other directories.
        let path = self.config.as_deref().map(std::path::absolute).transpose();
        let variable = std::env::var_os(FORMAT_VARIABLE).filter(|format| !format.is_empty());
        // They may stand before the command or after it.
        let later = match &self.command {
            Some(Command::Status(WithNaming { naming, .. }) | Command::Preview(WithNaming { naming, .. })) => naming,
            _ => &self.naming,
        };
        Ok(Sources {
            path: path.map_err(|error| Fatal::usage(format!("--config: {error}")))?,
            file: String::new(),
            variable: variable.map(|format| format.to_string_lossy().into_owned()),
            format: later.format.clone().or(self.naming.format.clone()),
            host: later.host.clone().or(self.naming.host.clone()),
        })
    }
}

fn is_called_rdma_ndd() -> bool {
    std::env::args_os().next().is_some_and(|program| Path::new(&program).ends_with("rdma-ndd"))
}
