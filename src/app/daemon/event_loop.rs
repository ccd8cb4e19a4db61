//! The daemon: start-up, signals, and telling others how things stand.

use std::os::unix::net::UnixListener;
use std::rc::Rc;
use std::time::Duration;

use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::mpsc;
use tokio::task::{JoinHandle, spawn_local};
use tracing::level_filters::LevelFilter;

use super::repairs::Repairs;
use super::server::{Call, Door, Listening, Server};
use crate::app::driver::runner::Runner;
use crate::app::driver::{memory, settings_file};
use crate::app::protocol::{self, DaemonState, RefusedReload};
use crate::app::{log, runtime};
use crate::config::{Settings, Sources};
use crate::engine::Duties;
use crate::linux::log_sink;
use crate::linux::notify::Notifier;
use crate::linux::pool::Pool;
use crate::linux::presence::Presence;
use crate::linux::pulse::Pulse;
use crate::linux::root::{RUN_DIRECTORY, Root};
use crate::linux::{clock, process, sysfs};
use crate::model::{Exit, Fatal, Moment, earliest};
use crate::output::advice::Note;
use crate::output::errors::Explain;
use crate::output::summary;

/// systemd's status line is worked out at most this often, which keeps a burst of devices cheap.
const STATUS_INTERVAL: Duration = Duration::from_millis(250);

pub struct Options {
    pub detach: bool,
    pub debug: bool,
}

pub fn run(sources: Sources, options: &Options) -> Result<Exit, Fatal> {
    let root = Root::from_environment();
    let sources = settings_file::read_at_start(&root, &sources)?;
    let (settings, warnings) = sources.settings()?;
    if !root.is_privileged() {
        return Err(Fatal::usage("only root can write node descriptions; `nodedescd status` works without root"));
    }
    let memory = memory::recall(&root);
    let Some((presence, listener)) = Presence::claim(&root) else {
        return Err(Fatal::failure("another nodedescd daemon is already running"));
    };
    if options.detach {
        process::detach().map_err(Fatal::cannot("detach"))?;
    }
    let level = if options.debug { LevelFilter::DEBUG } else { LevelFilter::INFO };
    log::start(level, options.detach || log_sink::is_stderr_the_journal());
    warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    runtime::block_on(async {
        // Before the scan, which takes a while where there are hundreds of devices.
        let catch = |kind| signal(kind).map_err(Fatal::cannot("catch signals"));
        let signals = [catch(SignalKind::terminate())?, catch(SignalKind::interrupt())?, catch(SignalKind::hangup())?];
        let pool = Pool::new(root);
        let runner = Runner::start(&pool, settings.clone(), Duties::DAEMON, memory)?;
        let daemon = Daemon { pool, runner, sources, settings, refused_reload: None, repairs: Repairs::default() };
        daemon.serve(signals, presence, listener).await;
        log::finish().await;
        Ok(Exit::Right)
    })
}

struct Daemon {
    pool: Pool,
    runner: Runner,
    sources: Sources,
    settings: Settings,
    refused_reload: Option<RefusedReload>,
    repairs: Repairs,
}

impl Daemon {
    async fn serve(mut self, signals: [Signal; 3], presence: Presence, listener: Option<UnixListener>) {
        let [mut terminate, mut interrupt, mut hangup] = signals;
        let (server, mut calls) = Server::new();
        let _abstract = listener.and_then(|listener| server.listen(listener, Door::Abstract).ok());
        let mut socket = RunSocket { presence, server, listening: None, has_warned: false };
        socket.restore();
        if !self.runner.has_devices() {
            let note = Note::NoDevices { has_rdma_core: sysfs::has_rdma_core(self.pool.root()) };
            tracing::info!("{}; waiting for some", note.explain());
        }
        let mut status_line = StatusLine::open();
        let (reread, mut rereads) = mpsc::unbounded_channel();
        let mut rereading: Option<JoinHandle<()>> = None;
        let mut waiting = Vec::new();
        let mut pulse = Pulse::new(self.pool.root());
        loop {
            self.runner.act();
            pulse.promise(self.runner.engine.next_slow_poll(clock::now()));
            self.answer(&mut waiting);
            self.repairs.report(&mut self.runner, &self.settings);
            let status_at = status_line.as_mut().and_then(|line| line.update(&mut self.runner));
            // Under a flood something is always ready, and the pool's tasks and the clients need their turn.
            tokio::task::yield_now().await;
            tokio::select! {
                biased;
                _ = terminate.recv() => return,
                _ = interrupt.recv() => return,
                _ = hangup.recv() => {
                    let (pool, sources, reread) = (self.pool.clone(), self.sources.clone(), reread.clone());
                    let task = spawn_local(async move { drop(reread.send(settings_file::reread(&pool, &sources).await)) });
                    rereading.replace(task).inspect(JoinHandle::abort);
                    socket.restore();
                }
                Some(sources) = rereads.recv() => self.reload(sources),
                () = self.runner.wait(earliest([status_at, self.repairs.deadline()])) => {}
                _ = calls.recv_many(&mut waiting, usize::MAX) => {}
            }
            waiting.extend(std::iter::from_fn(|| calls.try_recv().ok()));
            if self.runner.take_news() {
                socket.restore();
            }
        }
    }

    /// Only straight after the news has been taken in, so that no verdict is older than an event that has come.
    fn answer(&mut self, calls: &mut Vec<Call>) {
        let mut line: Option<Rc<[u8]>> = None;
        for call in calls.drain(..) {
            match call {
                Call::Snapshot(client) => {
                    client.send(line.get_or_insert_with(|| protocol::line(&self.state()).into()).clone()).ok();
                }
                Call::Repair(order) => self.repairs.begin(order, &mut self.runner),
            }
        }
    }

    fn state(&mut self) -> DaemonState {
        DaemonState {
            pid: std::process::id(),
            sources: self.sources.clone(),
            snapshot: self.runner.snapshot(),
            memory: self.runner.engine.memory(),
            host_error: self.runner.host_error().cloned(),
            refused_reload: self.refused_reload.clone(),
        }
    }

    fn reload(&mut self, sources: Result<Sources, Fatal>) {
        match sources.and_then(|sources| Ok((sources.settings()?.0, sources))) {
            Ok((settings, sources)) => {
                tracing::info!("settings reloaded");
                (self.settings, self.sources, self.refused_reload) = (settings, sources, None);
                if !self.repairs.has_other_settings() {
                    self.runner.reconfigure(self.settings.clone());
                }
            }
            Err(error) => {
                tracing::error!("{error}; keeping the old settings");
                let since = self.refused_reload.as_ref().map_or(clock::now(), |refused| refused.since);
                self.refused_reload = Some(RefusedReload { error: error.message, since });
                self.runner.look_again();
            }
        }
    }
}

/// The socket under `/run`, which can be taken from us at any time.
struct RunSocket {
    presence: Presence,
    server: Server,
    listening: Option<Listening>,
    has_warned: bool,
}

impl RunSocket {
    fn restore(&mut self) {
        let listen = |listener| self.server.listen(listener, Door::Path);
        match self.presence.restore().and_then(|listener| listener.map(listen).transpose()) {
            Ok(Some(listening)) => (self.listening, self.has_warned) = (Some(listening), false),
            Err(error) if !self.has_warned => {
                tracing::warn!("cannot use {RUN_DIRECTORY}: {error}; going on without it");
                self.has_warned = true;
            }
            Ok(None) | Err(_) => {}
        }
    }
}

/// What `systemctl status` shows.
struct StatusLine {
    notifier: Notifier,
    sent: String,
    allowed_at: Moment,
}

impl StatusLine {
    fn open() -> Option<StatusLine> {
        Some(StatusLine { notifier: Notifier::open()?, sent: String::new(), allowed_at: Moment::BOOT })
    }

    /// Says when to call again, if the line may be out of date.
    fn update(&mut self, runner: &mut Runner) -> Option<Moment> {
        let now = clock::now();
        if now < self.allowed_at {
            return Some(self.allowed_at);
        }
        let status = summary(&runner.snapshot().rows);
        if status == self.sent {
            return None;
        }
        self.allowed_at = now + STATUS_INTERVAL;
        match self.notifier.send_status(&status) {
            Err(error) if error.kind() == std::io::ErrorKind::WouldBlock => return Some(self.allowed_at),
            Err(error) => tracing::debug!("cannot notify systemd: {error}"),
            Ok(()) => {}
        }
        self.sent = status;
        None
    }
}
