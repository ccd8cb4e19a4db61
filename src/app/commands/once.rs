//! `--once`: a repair by hand. A running daemon does the work, so that there is one writer.

use std::io;
use std::time::Duration;

use super::client::{self, Connection, Service};
use super::look::look;
use super::progress::Progress;
use super::stdout;
use crate::app::protocol::{OtherSettings, Request, Update};
use crate::config::Sources;
use crate::engine::{Duties, Snapshot};
use crate::linux::clock;
use crate::linux::pool::Pool;
use crate::linux::root::Root;
use crate::model::{Exit, Fatal};
use crate::output::{self, Report, Source};

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const MOST_RETRIES: u32 = 3;

pub struct Options {
    pub timeout: Duration,
    pub dry_run: bool,
    pub json: bool,
    pub quiet: bool,
}

pub async fn run(pool: &Pool, own: Sources, options: &Options) -> Result<Exit, Fatal> {
    let (root, deadline) = (pool.root(), clock::now() + options.timeout);
    let insists = own.format.is_some() || own.host.is_some();
    let mut service = Service::find(root).await;
    let wish = OtherSettings { sources: service.complete(pool, own).await?, insists };
    let settings = wish.settings()?;
    let mut notes = service.notes(pool, &wish.sources).await?;
    if !options.dry_run && !root.is_privileged() {
        return Err(Fatal::usage("only root can repair node descriptions; `nodedescd status` works without root"));
    }
    let memory = service.memory(root, &wish.sources);
    let mut done = None;
    for tries in 0.. {
        let (Some(state), false) = (service.state(), options.dry_run) else { break };
        let other_settings = (insists || state.sources != wish.sources).then(|| wish.clone());
        match by_daemon(root, &Request::Repair { other_settings, timeout: options.timeout }).await {
            Ok(outcome) => {
                done = Some(outcome?);
                break;
            }
            Err(error) if tries >= MOST_RETRIES => {
                return Err(Fatal::failure(format!("the daemon keeps breaking off the repair: {error}")));
            }
            // It has stopped, hung or restarted, or we were suspended. The repair is still wanted.
            Err(_) => {
                service = Service::find(root).await;
                notes = service.notes(pool, &wish.sources).await?;
            }
        }
    }
    let snapshot = match done {
        Some(snapshot) => snapshot,
        None => {
            let duties = if options.dry_run { Duties::STATUS } else { Duties::ONCE };
            let timeout = deadline.since(clock::now()).max(options.timeout / 2);
            look(pool, settings, duties, memory, timeout).await?.snapshot(clock::now())
        }
    };
    let mut report = Report::new(snapshot, if options.dry_run { Source::DryRun } else { Source::Repair });
    if report.rows.is_empty() {
        client::notes_without_devices(root, &mut notes);
    }
    report.notes.extend(notes);
    if options.json {
        stdout::print(&output::json(&report)?)?;
    } else if !options.quiet || report.has_changes() || report.exit() == Exit::Wrong {
        stdout::print(&report.to_string())?;
    }
    Ok(report.exit())
}

/// The rows' actions are those of this repair alone.
async fn by_daemon(root: &Root, request: &Request) -> io::Result<Result<Snapshot, Fatal>> {
    let mut connection = Connection::open(root, request).await?;
    let (mut progress, mut before) = (Progress::new(), None);
    loop {
        match connection.receive().await? {
            Update::Accepted => {}
            Update::Began(snapshot) => before = Some(snapshot),
            Update::Progress(snapshot) => progress.show_pending(&snapshot.rows),
            Update::Refused(why) => return Ok(Err(Fatal::usage(why))),
            Update::Ended(mut snapshot) => {
                if let Some(before) = &before {
                    snapshot.forget_actions_of(before);
                }
                return Ok(Ok(snapshot));
            }
        }
    }
}
