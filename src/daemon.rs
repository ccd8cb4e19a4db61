//! The daemon: start-up, signals, and telling others how things stand.

use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::os::fd::AsFd;
use std::time::Duration;

use tracing::level_filters::LevelFilter;

use crate::config::{Settings, Sources};
use crate::engine::Mode;
use crate::exit::{Exit, Fatal};
use crate::linux::signals::{Signal, Signals};
use crate::linux::{clock, process, run_dir, sysfs, systemd};
use crate::runner::Runner;
use crate::service::State;
use crate::time::Moment;
use crate::{logging, report};

/// The state is published at most this often, which keeps a burst of devices cheap.
const PUBLISH_INTERVAL: Duration = Duration::from_millis(250);

pub struct Options {
    pub detach: bool,
    pub debug: bool,
}

pub fn run(sources: Sources, options: &Options) -> Result<Exit, Fatal> {
    let mut sources = sources.reread()?;
    let (settings, warnings) = sources.settings()?;
    if !process::is_root() {
        return Err(Fatal::usage("only root can write node descriptions; `nodedescd status` works without root"));
    }
    let lock = run_dir::lock_daemon();
    if matches!(lock, Ok(None)) {
        return Err(Fatal::failure("another nodedescd daemon is already running"));
    }
    if options.detach {
        process::detach().map_err(Fatal::cannot("detach"))?;
    }
    let level = if options.debug { LevelFilter::DEBUG } else { LevelFilter::INFO };
    logging::start(level, options.detach || systemd::is_stderr_the_journal());
    warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    if let Err(error) = &lock {
        tracing::warn!("cannot use {}: {error}; going on without it", run_dir::DIRECTORY);
    }
    let mut signals = Signals::catch().map_err(Fatal::cannot("catch signals"))?;
    let mut runner = Runner::start(settings, Mode::Daemon)?;
    if !runner.has_devices() {
        tracing::info!("{}; waiting for some", report::no_devices(sysfs::has_rdma_core()));
    }
    let mut publisher = Publisher::default();
    runner.act();
    publisher.publish(State::of(&runner.engine, &sources));
    systemd::notify_ready();
    loop {
        runner.wait(Some(signals.as_fd()), publisher.overdue_at)?;
        match signals.take() {
            Some(Signal::Stop) => return Ok(Exit::Right),
            Some(Signal::Reload) => match reload(&sources) {
                Ok((reread, settings)) => {
                    sources = reread;
                    runner.reconfigure(settings);
                }
                Err(error) => tracing::error!("{error}; keeping the old settings"),
            },
            None => {}
        }
        runner.act();
        if publisher.is_due() {
            publisher.publish(State::of(&runner.engine, &sources));
        }
    }
}

fn reload(sources: &Sources) -> Result<(Sources, Settings), Fatal> {
    let sources = sources.reread()?;
    let (settings, _) = sources.settings()?;
    tracing::info!("settings reloaded");
    Ok((sources, settings))
}

/// Keeps the state file and systemd's status line up to date.
#[derive(Default)]
struct Publisher {
    /// A hash, since hundreds of devices make the state large.
    published: Option<u64>,
    /// Held open as our sign of life.
    file: Option<File>,
    allowed_at: Moment,
    /// Set while the state may have changed too soon after it was last published.
    overdue_at: Option<Moment>,
}

impl Publisher {
    fn is_due(&mut self) -> bool {
        self.overdue_at = Some(self.allowed_at).filter(|&at| at > clock::now());
        self.overdue_at.is_none()
    }

    fn publish(&mut self, state: State) {
        let hash = Some(BuildHasherDefault::<DefaultHasher>::default().hash_one(&state));
        if self.published == hash && self.file.as_ref().is_none_or(run_dir::is_in_place) {
            return;
        }
        systemd::notify_status(&report::summary(&state.rows));
        match state.publish() {
            Ok(file) => self.file = Some(file),
            Err(error) => tracing::debug!("cannot publish the state: {error}"),
        }
        self.published = hash;
        self.allowed_at = clock::now() + PUBLISH_INTERVAL;
    }
}
