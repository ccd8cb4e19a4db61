//! The daemon's loop: start what is due, tell others how things stand, wait, and take in what has happened.

use std::rc::Rc;
use std::time::Duration;

use tokio::sync::mpsc::UnboundedSender;
use tokio::task::JoinSet;

use super::repairs::Repairs;
use super::server::{Call, Server};
use super::status_line::StatusLine;
use crate::app::driver::nameless::NamelessRecord;
use crate::app::driver::runner::Runner;
use crate::app::driver::{memory, settings_file};
use crate::app::protocol::{self, DaemonOptions, DaemonState, Order, RELEASE, RootOnly, Update};
use crate::app::runtime::Signals;
use crate::app::throttle::Throttle;
use crate::config::Sources;
use crate::engine::Mode;
use crate::linux::lock::{Hold, Lock, Role};
use crate::linux::pool::Pool;
use crate::linux::root::RUN_DIRECTORY;
use crate::linux::{clock, sysfs};
use crate::model::{Fatal, earliest};
use crate::output::advice::Note;
use crate::output::errors::Explain;

/// A snapshot costs work for every device, so a burst of them gets one only this often.
const PUBLISH_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// By a signal.
    Stopped,
    /// Another process has the lock now.
    Replaced,
}

pub struct Daemon {
    pool: Pool,
    lock: Lock,
    server: Server,
    runner: Runner,
    repairs: Repairs,
    sources: Sources,
    settings_warnings: Vec<String>,
    /// Of the settings file. A newer one replaces it.
    rereading: JoinSet<Result<Sources, Fatal>>,
    reload_clients: Vec<UnboundedSender<Update>>,
    has_refused_reload: bool,
    status_line: StatusLine,
    nameless: NamelessRecord,
    publishing: Throttle,
    has_warned_of_run: bool,
}

impl Daemon {
    pub fn start(pool: &Pool, sources: Sources, lock: Lock) -> Result<Daemon, Fatal> {
        let (settings, settings_warnings) = sources.settings()?;
        settings_warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        let runner = Runner::start(pool, settings, Mode::Daemon, memory::recall(pool.root()))?;
        if !runner.has_devices() {
            let note = Note::NoDevices { has_rdma_core: sysfs::has_rdma_core(pool.root()) };
            tracing::info!("{}; waiting for some", note.explain());
        }
        Ok(Daemon {
            pool: pool.clone(),
            lock,
            server: Server::new(pool.root()),
            runner,
            repairs: Repairs::default(),
            sources,
            settings_warnings,
            rereading: JoinSet::new(),
            reload_clients: Vec::new(),
            has_refused_reload: false,
            status_line: StatusLine::open(),
            nameless: NamelessRecord::load(pool.root()),
            publishing: Throttle::new(PUBLISH_INTERVAL),
            has_warned_of_run: false,
        })
    }

    /// Those that are in force.
    pub fn into_sources(self) -> Sources {
        self.sources
    }

    pub async fn serve(&mut self, signals: &mut Signals) -> End {
        let (mut calls, mut must_restore) = (Vec::new(), true);
        loop {
            match self.lock.hold() {
                Hold::Kept => {}
                Hold::Acquired => must_restore = true,
                Hold::Unavailable(error) if self.lock.role == Role::Daemon => self.warn_of_run(&error),
                Hold::Unavailable(_) | Hold::TakenByOther => return End::Replaced,
            }
            let has_changed = self.runner.act();
            if must_restore {
                self.restore_sockets();
            }
            if has_changed || must_restore {
                self.publishing.request(clock::now());
            }
            self.answer(&mut calls);
            self.repairs.report(&mut self.runner);
            if self.publishing.take(clock::now()) {
                self.publish();
            }
            // Under a flood something is always ready, and the pool's tasks and the clients need their turn.
            tokio::task::yield_now().await;
            must_restore = false;
            tokio::select! {
                biased;
                () = signals.stop.arrival() => {
                    self.publish();
                    return End::Stopped;
                }
                _ = signals.hangup.recv() => {
                    self.reread();
                    must_restore = true;
                }
                Some(Ok(sources)) = self.rereading.join_next() => self.reload(sources),
                () = self.runner.wait(earliest([self.publishing.due_at(), self.repairs.deadline()])) => {}
                () = self.repairs.pause_ended() => {}
                () = self.server.called(&mut calls) => {}
            }
            self.server.take_calls(&mut calls);
            must_restore |= self.runner.take_events();
        }
    }

    /// Root or a cleaner of `/run` can remove them at any time.
    fn restore_sockets(&mut self) {
        match self.server.listen() {
            Ok(()) => self.has_warned_of_run = false,
            Err(error) => self.warn_of_run(&error),
        }
    }

    fn warn_of_run(&mut self, error: &std::io::Error) {
        if !std::mem::replace(&mut self.has_warned_of_run, true) {
            tracing::warn!("cannot use {RUN_DIRECTORY}: {error}; going on without it");
        }
    }

    /// Brings the files under `/run` and the status line up to date.
    fn publish(&mut self) {
        let snapshot = self.runner.snapshot();
        memory::save(self.pool.root(), self.runner.engine.memory());
        self.nameless.update(self.pool.root(), &self.runner.engine, &snapshot);
        if self.status_line.show(&snapshot, self.has_refused_reload) {
            self.publishing.request(clock::now());
        }
    }

    /// Only straight after the events have been taken in, so that no verdict is older than one that has come.
    fn answer(&mut self, calls: &mut Vec<Call>) {
        // All who ask at one time share a line: that for other users, or that for root.
        let mut lines: [Option<Rc<[u8]>>; 2] = Default::default();
        for call in calls.drain(..) {
            match call {
                Call::Snapshot { is_root, answer } => {
                    let line = &mut lines[usize::from(is_root)];
                    answer.send(line.get_or_insert_with(|| protocol::line(&self.state(is_root)).into()).clone()).ok();
                }
                Call::Order(Order::Repair(timeout), updates) => self.repairs.begin(timeout, updates, &mut self.runner),
                Call::Order(Order::Pause, updates) => self.repairs.pause(updates, &mut self.runner),
                Call::Order(Order::Reload, updates) => {
                    self.reload_clients.push(updates);
                    self.reread();
                }
            }
        }
    }

    fn state(&mut self, is_for_root: bool) -> DaemonState {
        DaemonState {
            release: RELEASE.to_owned(),
            pid: std::process::id(),
            options: DaemonOptions::of(&self.sources),
            snapshot: self.runner.snapshot(),
            settings_warnings: self.settings_warnings.clone(),
            host_error: self.runner.host_error().cloned(),
            has_refused_reload: self.has_refused_reload,
            for_root: is_for_root
                .then(|| RootOnly { settings_file: self.sources.file.clone(), memory: self.runner.engine.memory() }),
        }
    }

    fn reread(&mut self) {
        let (pool, sources) = (self.pool.clone(), self.sources.clone());
        self.rereading = JoinSet::new();
        self.rereading.spawn_local(async move { settings_file::reread(&pool, &sources).await });
    }

    fn reload(&mut self, sources: Result<Sources, Fatal>) {
        let outcome = match sources.and_then(|sources| Ok((sources.settings()?, sources))) {
            Ok(((settings, warnings), sources)) => {
                tracing::info!("settings reloaded");
                warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
                (self.sources, self.settings_warnings) = (sources, warnings);
                self.runner.reconfigure(settings);
                Update::Reloaded
            }
            Err(error) => {
                let refusal = format!("{error}; keeping the old settings");
                tracing::error!("{refusal}");
                self.runner.look_again();
                Update::Refused(refusal)
            }
        };
        self.has_refused_reload = outcome != Update::Reloaded;
        // Whoever has waited for the reload finds the status line up to date.
        self.publish();
        self.reload_clients.drain(..).for_each(|client| drop(client.send(outcome.clone())));
    }
}
