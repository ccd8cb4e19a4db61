//! `--once`: a repair by hand. It is never a second writer: a daemon does the work, or pauses, or is given way to.

use std::collections::HashMap;
use std::io;
use std::time::Duration;

use super::client::{self, Service};
use super::connection::Connection;
use super::look::{conclude, look};
use super::progress::Progress;
use super::{stdout, survey};
use crate::app::driver::memory;
use crate::app::driver::nameless::NamelessRecord;
use crate::app::driver::runner::Runner;
use crate::app::protocol::{DaemonState, Order, PATIENCE, Request, Update};
use crate::config::{Settings, Sources};
use crate::engine::{Memory, Mode, Snapshot, Verdict};
use crate::linux::clock;
use crate::linux::lock::{Hold, Lock, Role};
use crate::linux::pool::Pool;
use crate::linux::socket::Socket;
use crate::model::{Exit, Fatal, Text};
use crate::naming::quality;
use crate::output::advice::{self, Note};
use crate::output::errors::Explain;
use crate::output::{self, Report, Source};

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// Even past the timeout, which a command that was suspended has not had the use of.
const FEWEST_TRIES: u32 = 3;
const RETRY: Duration = Duration::from_millis(250);

pub struct Options {
    pub timeout: Duration,
    pub dry_run: bool,
    pub json: bool,
    pub quiet: bool,
}

/// What has come of one try.
enum Outcome {
    Done(Snapshot),
    /// Another `--once` is at work.
    Busy,
    /// A daemon has started, stopped, hung or woken. The repair is still wanted.
    Interrupted,
}

struct Attempt<'a> {
    pool: &'a Pool,
    settings: Settings,
    memory: Memory,
    timeout: Duration,
}

pub async fn run(pool: &Pool, own: Sources, options: &Options) -> Result<Exit, Fatal> {
    let (root, deadline) = (pool.root(), clock::now() + options.timeout);
    if !options.dry_run && !root.is_privileged() {
        return Err(Fatal::usage("only root can repair node descriptions; `nodedescd status` works without root"));
    }
    let mut tries = 0;
    loop {
        let service = Service::find(root).await;
        let sources = service.complete(pool, own.clone()).await?;
        let (mut settings, _) = sources.settings()?;
        // Names that are given on the command line are written even over another program's.
        settings.mend |= own.format.is_some() || own.host.is_some();
        let notes = service.notes(pool, Some(&sources)).await?;
        let timeout = deadline.since(clock::now()).max(options.timeout / 2);
        let attempt = Attempt { pool, settings, memory: service.memory(root, &sources), timeout };
        let outcome = match &service {
            _ if options.dry_run => Outcome::Done(look(pool, attempt.settings, attempt.memory, None, timeout).await?),
            Service::Running(state) => attempt.beside(state).await?,
            Service::Stopped => attempt.alone(own == Sources::default()).await?,
            Service::Hung if own == Sources::default() => attempt.until_daemon_wakes().await?,
            Service::Hung => return Err(Fatal::usage(advice::other_settings_beside_hung_daemon())),
            Service::OtherRelease => {
                return Err(Fatal::failure(format!("nothing was written, since {}", Note::OtherRelease.explain())));
            }
        };
        tries += 1;
        let obstacle = match outcome {
            Outcome::Done(snapshot) => return print(pool, snapshot, notes, options),
            Outcome::Busy => "another nodedescd --once is at work; try again when it has ended",
            Outcome::Interrupted => "the daemon keeps breaking off the repair",
        };
        if tries >= FEWEST_TRIES && clock::now() >= deadline {
            return Err(Fatal::failure(obstacle));
        }
        tokio::time::sleep(RETRY).await;
    }
}

fn print(pool: &Pool, snapshot: Snapshot, mut notes: Vec<Note>, options: &Options) -> Result<Exit, Fatal> {
    let mut report = Report::new(snapshot, if options.dry_run { Source::DryRun } else { Source::Repair });
    if report.rows.is_empty() {
        client::notes_without_devices(pool.root(), &mut notes);
    }
    report.notes.extend(notes);
    if options.json {
        stdout::print(&output::json(&report)?)?;
    } else if !options.quiet || report.has_changes() || report.exit() == Exit::Wrong {
        stdout::print(&report.to_string())?;
    }
    Ok(report.exit())
}

impl Attempt<'_> {
    async fn beside(self, daemon: &DaemonState) -> Result<Outcome, Fatal> {
        let file = daemon.for_root.as_ref().map(|for_root| for_root.settings_file.clone()).unwrap_or_default();
        let (daemons_settings, _) = Sources { file, ..daemon.options.to_sources() }.settings()?;
        if self.settings == daemons_settings {
            return self.by_daemon().await.unwrap_or(Ok(Outcome::Interrupted));
        }
        self.refuse_names_that_would_not_stay(&daemon.snapshot, &daemons_settings).await?;
        match Connection::order(self.pool.root(), Order::Pause, PATIENCE).await {
            Ok((pause, Update::Paused)) => Ok(self.write_while(|| pause.is_silent()).await?.0),
            Ok((_, Update::Busy)) => Ok(Outcome::Busy),
            _ => Ok(Outcome::Interrupted),
        }
    }

    /// The rows' actions are those of this repair alone.
    async fn by_daemon(&self) -> io::Result<Result<Outcome, Fatal>> {
        let (mut connection, first) =
            Connection::order(self.pool.root(), Order::Repair(self.timeout), PATIENCE).await?;
        let Update::Began(before) = first else { return Ok(Ok(Outcome::Busy)) };
        let mut progress = Progress::new();
        loop {
            match connection.receive(PATIENCE).await? {
                Update::Progress(snapshot) => progress.show_pending(&snapshot.rows),
                Update::Ended(mut snapshot) => {
                    snapshot.forget_actions_of(&before);
                    return Ok(Ok(Outcome::Done(snapshot)));
                }
                Update::Refused(why) => return Ok(Err(Fatal::usage(why))),
                _ => return Ok(Ok(Outcome::Interrupted)),
            }
        }
    }

    async fn refuse_names_that_would_not_stay(&self, daemon: &Snapshot, daemons: &Settings) -> Result<(), Fatal> {
        let ours = look(self.pool, self.settings.clone(), self.memory.clone(), Some(&[]), survey::CARD_TIMEOUT);
        let theirs: HashMap<_, &Text> =
            daemon.rows.iter().filter_map(|row| Some((row.id, row.wanted.as_ref()?))).collect();
        for row in ours.await?.rows {
            let (Some(ours), Some(&theirs)) = (&row.wanted, theirs.get(&row.id)) else { continue };
            let would_write = self.settings.mend || row.verdict == Verdict::WrongCard;
            let would_go_back = daemons.mend || quality::is_nameless(ours, &daemons.placeholders);
            if ours != theirs && would_write && would_go_back {
                return Err(Fatal::usage(advice::name_would_not_stay(&row.device, ours, theirs)));
            }
        }
        Ok(())
    }

    /// Other names than the service's are not remembered, or a daemon with `mend` off would take them for its own.
    async fn alone(self, has_services_names: bool) -> Result<Outcome, Fatal> {
        let root = self.pool.root();
        let mut lock = Lock::new(root, Role::Substitute);
        let mut is_our_turn = || !matches!(lock.hold(), Hold::TakenByOther);
        if !is_our_turn() {
            return Ok(Outcome::Busy);
        }
        let (outcome, runner) = self.write_while(is_our_turn).await?;
        if let Outcome::Done(snapshot) = &outcome {
            NamelessRecord::load(root).update(root, &runner.engine, snapshot);
            if has_services_names {
                memory::save(root, runner.engine.memory());
            }
        }
        Ok(outcome)
    }

    /// A hung daemon writes nothing. It answers our waiting request as soon as it could again.
    async fn until_daemon_wakes(self) -> Result<Outcome, Fatal> {
        let request = Connection::open(self.pool.root(), Socket::RootOnly, Request::Snapshot).await;
        Ok(self.write_while(|| request.as_ref().map_or(true, Connection::is_silent)).await?.0)
    }

    async fn write_while(self, is_our_turn: impl FnMut() -> bool) -> Result<(Outcome, Runner), Fatal> {
        let mut runner = Runner::start(self.pool, self.settings, Mode::Once, self.memory)?;
        let is_done = conclude(&mut runner, self.timeout, is_our_turn).await?;
        Ok((if is_done { Outcome::Done(runner.snapshot()) } else { Outcome::Interrupted }, runner))
    }
}
