//! `--once` and `status`: run the engine until it has nothing more to learn, and report.

use std::time::Duration;

use tracing::level_filters::LevelFilter;

use crate::config::Sources;
use crate::engine::Mode;
use crate::exit::Fatal;
use crate::linux::{clock, process, sysfs};
use crate::logging;
use crate::report::{self, Progress, Report, Row};
use crate::runner::Runner;
use crate::service::{Service, State};
use crate::text::Printable;
use crate::time::earliest;

pub struct Options {
    pub mode: Mode,
    pub timeout: Duration,
    pub debug: bool,
}

pub fn run(own: Sources, service: &Service, options: &Options) -> Result<Report, Fatal> {
    let sources = service.complete(own)?;
    let (settings, mut notes) = sources.settings()?;
    let is_repair = options.mode == Mode::Repair;
    if is_repair && !process::is_root() {
        return Err(Fatal::usage("only root can repair node descriptions; `nodedescd status` works without root"));
    }
    if options.debug {
        logging::start(LevelFilter::DEBUG, false);
    }
    let mut runner = Runner::start(settings, options.mode)?;
    if let Some(error) = runner.host_error() {
        return Err(Fatal::usage(error));
    }
    runner.engine.recall(service.memory());
    conclude(&mut runner, options)?;
    if is_repair && matches!(Service::find(), Service::Stopped(_)) {
        // Only a write shows that a driver takes none, and `status` must not try one.
        State::of(&runner.engine, &sources).publish().ok();
    }
    notes.extend(runner.engine.warnings().map(|warning| warning.to_string()));
    if runner.has_devices() {
        notes.extend(service.notes(&sources));
    } else {
        notes.push(report::no_devices(sysfs::has_rdma_core()).to_owned());
    }
    Ok(Report::new(runner.engine.rows(), notes))
}

fn conclude(runner: &mut Runner, options: &Options) -> Result<(), Fatal> {
    let deadline = clock::now() + options.timeout;
    let mut progress = Progress::new(!options.debug);
    loop {
        runner.act();
        let pending = runner.engine.pending_rows();
        if pending.is_empty() || clock::now() >= deadline {
            return Ok(());
        }
        progress.show(waiting_for(&pending));
        runner.wait(None, earliest([Some(deadline), progress.deadline()]))?;
    }
}

fn waiting_for(pending: &[Row]) -> String {
    let [row, others @ ..] = pending else { return String::new() };
    let others = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
    let reason = row.advice.as_deref().unwrap_or("reading the ports");
    format!("waiting for {}{others}: {}", row.place(), Printable(reason))
}
