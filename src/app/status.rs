//! `status`: how the names stand. It changes nothing.

use std::collections::HashMap;
use std::time::Duration;

use super::look::look;
use super::service::{self, Service};
use super::{hardware, stdout};
use crate::config::{Settings, Sources};
use crate::engine::{Duties, Reason, Row, Verdict};
use crate::linux::pool::Pool;
use crate::linux::{clock, process};
use crate::model::{Exit, Fatal};
use crate::output::advice::Remark;
use crate::output::prometheus::{self, Daemon};
use crate::output::{self, Report, Source};

/// Enough for two unanswered queries and a look at why.
pub const TIMEOUT: Duration = Duration::from_secs(10);
/// For reading the ports, with no SA to ask.
pub const SURVEY_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Options {
    /// Add each card's model and firmware, and each link's peer, speed and what limits it
    #[arg(short, long)]
    verbose: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,

    /// Print metrics for node_exporter's textfile collector, from the daemon's verdicts if it is running
    #[arg(long, conflicts_with = "json")]
    prometheus: bool,
}

pub async fn run(pool: &Pool, own: Sources, options: &Options) -> Result<Exit, Fatal> {
    let root = pool.root();
    let deadline = clock::now() + TIMEOUT;
    let service = Service::find(root).await;
    let sources = service.complete(pool, own).await?;
    let (settings, _) = sources.settings()?;
    let mut remarks = if options.prometheus { Vec::new() } else { service.remarks(pool, &sources).await? };
    let memory = service.memory(root, &sources);
    let like_minded = service.state().filter(|state| state.sources == sources);
    // Every host may be scraped every few seconds, which no SA should have to feel.
    let from_daemon = if options.prometheus {
        service.state()
    } else if process::is_root() {
        None
    } else {
        like_minded
    };
    let (mut report, engine) = match from_daemon {
        Some(state) => {
            remarks.extend(state.host_error.clone().map(Remark::Settings));
            remarks.push(Remark::FromDaemon);
            let engine = match options.verbose {
                true => Some(look(pool, Settings::default(), Duties::SURVEY, memory, SURVEY_TIMEOUT).await?),
                false => None,
            };
            (Report::new(state.snapshot.clone(), Source::Daemon(state.snapshot.taken_at)), engine)
        }
        None => {
            let duties = Duties { surveys: options.verbose, ..Duties::STATUS };
            let timeout = deadline.since(clock::now()).max(SURVEY_TIMEOUT);
            let mut engine = look(pool, settings, duties, memory, timeout).await?;
            let mut report = Report::new(engine.snapshot(clock::now()), Source::Fresh);
            if let Some(state) = like_minded {
                adopt_reasons(&mut report.rows, &state.snapshot.rows);
            }
            (report, Some(engine))
        }
    };
    if let (Some(engine), true) = (engine, options.verbose) {
        report.cards = Some(hardware::gather(pool, engine.survey(), &report.rows).await);
    }
    if report.rows.is_empty() {
        service::remarks_without_devices(root, &mut remarks);
    }
    report.remarks.extend(remarks);
    stdout::print(&match options {
        Options { prometheus: true, .. } => prometheus::metrics(&report, daemon_of(&service)),
        Options { json: true, .. } => output::json(&report)?,
        _ => report.to_string(),
    })?;
    Ok(report.exit())
}

fn daemon_of(service: &Service) -> Daemon {
    match service {
        Service::Running(state) => Daemon::Running(state.snapshot.counters),
        Service::Hung => Daemon::Hung,
        Service::Stopped => Daemon::Stopped,
    }
}

/// Where we would advise a repair that the daemon is at already, says what it is doing.
fn adopt_reasons(rows: &mut [Row], daemons: &[Row]) {
    let daemons: HashMap<_, &Row> = daemons.iter().map(|row| ((row.id, row.port), row)).collect();
    for row in rows {
        let Some(daemons) = daemons.get(&(row.id, row.port)) else { continue };
        let is_at_it = daemons.verdict == row.verdict || row.verdict == Verdict::Stale;
        if row.reason == Some(Reason::NotMended) && daemons.reason.is_some() && is_at_it {
            row.reason = daemons.reason.clone();
        }
    }
}
