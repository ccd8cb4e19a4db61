//! The command line.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, Parser, Subcommand};
use tracing::level_filters::LevelFilter;

use crate::config::{FORMAT_VARIABLE, Sources};
use crate::engine::Mode;
use crate::exit::{Exit, Fatal};
use crate::linux::clock;
use crate::report::prometheus::{self, Daemon};
use crate::report::{self, Progress, Report};
use crate::service::Service;
use crate::{audit, daemon, facts, logging, manual};

const REPAIR_TIMEOUT: Duration = Duration::from_secs(30);
/// Enough for two unanswered queries and a look at why.
const STATUS_TIMEOUT: Duration = Duration::from_secs(10);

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

    /// Stay in the foreground even when called as rdma-ndd
    #[arg(short, long)]
    foreground: bool,

    /// The same as --foreground; systemd is told of readiness either way
    #[arg(long)]
    systemd: bool,

    /// Read settings from FILE [default: /etc/nodedescd.toml]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,

    /// Name devices by FORMAT: %h host, %H full host, %d device, %n openibd's number, %g GUID, %p PCI address [default: "%h %d"]
    #[arg(long, global = true)]
    format: Option<String>,

    /// Log every call to a card or an SA
    #[arg(short, long, global = true)]
    debug: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Show each port's wanted name, the card's and the SM's; changes nothing
    Status(Status),
    /// List the bad names across each attached fabric; changes nothing
    Audit(Audit),
}

#[derive(Args)]
struct Status {
    /// Add each card's model and firmware, and each link's peer, speed and what limits it
    #[arg(short, long)]
    verbose: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,

    /// Print metrics for node_exporter's textfile collector, from the daemon's last verdicts if it is running
    #[arg(long, conflicts_with = "json")]
    prometheus: bool,
}

#[derive(Args)]
struct Audit {
    /// Also ask every adapter for its name, to find those that are stale at the SM; M_Key protection counts each read as a violation
    #[arg(long)]
    ask_nodes: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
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
        match &self.command {
            Some(_) if self.once || self.foreground || self.systemd => {
                Err(Fatal::usage("--once, --foreground and --systemd take no command"))
            }
            Some(Command::Status(options)) => self.status(sources, options),
            Some(Command::Audit(options)) => self.audit(sources, options),
            None if self.once => {
                let timeout = self.timeout.unwrap_or(REPAIR_TIMEOUT);
                let mode = if self.dry_run { Mode::Observe } else { Mode::Repair };
                let report = self.look(sources, &Service::find(), mode, timeout)?;
                let report = if self.dry_run { report.into_dry_run() } else { report };
                print(&report.to_string())?;
                Ok(report.verdict)
            }
            None => {
                let detach = is_called_rdma_ndd() && !self.foreground && !self.systemd;
                daemon::run(sources, &daemon::Options { detach, debug: self.debug })
            }
        }
    }

    fn status(&self, sources: Sources, options: &Status) -> Result<Exit, Fatal> {
        let service = Service::find();
        let (mut report, daemon) = match &service {
            // Every host may be scraped every few seconds, which no SA should have to feel.
            Service::Running(state) if options.prometheus => (
                Report::new(state.rows.clone(), Vec::new()),
                Some(Daemon { counters: state.counters, rows: &state.rows, now: clock::now() }),
            ),
            _ => (self.look(sources, &service, Mode::Observe, STATUS_TIMEOUT)?, None),
        };
        if options.verbose {
            report.cards = Some(facts::gather(self.progress())?);
        }
        print(&match options {
            Status { prometheus: true, .. } => prometheus::metrics(&report, daemon.as_ref()),
            Status { json: true, .. } => report::json(&report)?,
            _ => report.to_string(),
        })?;
        Ok(report.verdict)
    }

    fn audit(&self, sources: Sources, options: &Audit) -> Result<Exit, Fatal> {
        let (settings, _) = Service::find().complete(sources)?.settings()?;
        if self.debug {
            logging::start(LevelFilter::DEBUG, false);
        }
        let audit = audit::run(&settings.placeholders, options.ask_nodes, self.progress())?;
        print(&if options.json { report::json(&audit)? } else { audit.to_string() })?;
        Ok(audit.verdict)
    }

    fn look(&self, sources: Sources, service: &Service, mode: Mode, timeout: Duration) -> Result<Report, Fatal> {
        manual::run(sources, service, &manual::Options { mode, timeout, debug: self.debug })
    }

    fn progress(&self) -> Progress {
        Progress::new(!self.debug)
    }

    fn sources(&self) -> Result<Sources, Fatal> {
        // Absolute, since a detached daemon and `status` read it from other directories.
        let path = self.config.as_deref().map(std::path::absolute).transpose();
        let variable = std::env::var_os(FORMAT_VARIABLE).filter(|format| !format.is_empty());
        Ok(Sources {
            path: path.map_err(|error| Fatal::usage(format!("--config: {error}")))?,
            file: String::new(),
            variable: variable.map(|format| format.to_string_lossy().into_owned()),
            flag: self.format.clone(),
        })
    }
}

fn is_called_rdma_ndd() -> bool {
    std::env::args_os().next().is_some_and(|program| Path::new(&program).ends_with("rdma-ndd"))
}

/// A reader that has had enough, such as `head`, is no error.
fn print(text: &str) -> Result<(), Fatal> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.map_err(Fatal::cannot("write the report")),
    }
}
