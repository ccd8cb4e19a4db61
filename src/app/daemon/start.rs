//! Becoming the host's one daemon, or standing by while there is another.

use std::time::Duration;

use tracing::level_filters::LevelFilter;

use super::event_loop::{Daemon, End};
use crate::app::driver::settings_file;
use crate::app::log;
use crate::app::runtime::{self, Signals};
use crate::config::Sources;
use crate::linux::lock::{Hold, Lock, Role};
use crate::linux::pool::Pool;
use crate::linux::root::{RUN_DIRECTORY, Root};
use crate::linux::{clock, log_sink, process};
use crate::model::{Exit, Fatal};

const STANDBY_POLL: Duration = Duration::from_secs(1);
/// A daemon that is away for less is only being restarted or upgraded, and the names should not change meanwhile.
const TAKEOVER_DELAY: Duration = Duration::from_secs(10);

pub struct Options {
    pub detach: bool,
    pub standby: bool,
    pub debug: bool,
}

pub fn run(sources: Sources, options: &Options) -> Result<Exit, Fatal> {
    let root = Root::from_environment();
    let sources = settings_file::read_at_start(&root, &sources)?;
    sources.settings()?;
    if !root.is_privileged() {
        return Err(Fatal::usage("only root can write node descriptions; `nodedescd status` works without root"));
    }
    let mut lock = Lock::new(&root, Role::Daemon);
    if !options.standby && matches!(lock.hold(), Hold::TakenByOther) {
        return Err(already_running());
    }
    if options.detach {
        process::detach().map_err(Fatal::cannot("detach"))?;
    }
    let level = if options.debug { LevelFilter::DEBUG } else { LevelFilter::INFO };
    log::start(level, options.detach || log_sink::is_stderr_the_journal());
    runtime::block_on(async {
        // Before the scan, which takes a while where there are hundreds of devices.
        let (mut signals, pool) = (Signals::catch()?, Pool::new(root));
        let outcome = if options.standby {
            stand_by(&pool, sources, &mut signals).await
        } else {
            match Daemon::start(&pool, sources, lock)?.serve(&mut signals).await {
                End::Stopped => Ok(Exit::Right),
                End::Replaced => Err(already_running()),
            }
        };
        log::finish().await;
        outcome
    })
}

fn already_running() -> Fatal {
    Fatal::failure("another nodedescd daemon is already running")
}

/// Does the daemon's work whenever the host has no other.
async fn stand_by(pool: &Pool, mut sources: Sources, signals: &mut Signals) -> Result<Exit, Fatal> {
    loop {
        let lock = tokio::select! {
            lock = wait_for_turn(pool.root()) => lock?,
            () = signals.stop.arrival() => return Ok(Exit::Right),
        };
        let mut daemon = Daemon::start(pool, sources, lock)?;
        if daemon.serve(signals).await == End::Stopped {
            return Ok(Exit::Right);
        }
        sources = daemon.into_sources();
    }
}

async fn wait_for_turn(root: &Root) -> Result<Lock, Fatal> {
    let mut daemon_seen_at = None;
    loop {
        let (mut lock, now) = (Lock::new(root, Role::Substitute), clock::now());
        match lock.hold() {
            // A container's mount of a directory that has since been removed would never show the host's daemon.
            Hold::Unavailable(error) => return Err(Fatal::cannot(&format!("use {RUN_DIRECTORY}"))(error)),
            Hold::TakenByOther => {
                if daemon_seen_at.replace(now).is_none() {
                    tracing::info!("another nodedescd keeps this host's names; standing by");
                }
            }
            _ => match daemon_seen_at {
                None => return Ok(lock),
                Some(at) if now >= at + TAKEOVER_DELAY => {
                    tracing::info!("the other nodedescd has gone; taking over");
                    return Ok(lock);
                }
                Some(_) => {}
            },
        }
        drop(lock);
        tokio::time::sleep(STANDBY_POLL).await;
    }
}
