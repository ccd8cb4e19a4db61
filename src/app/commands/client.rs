//! What the service wants and knows, so that a command from a shell agrees with it.

use std::io;
use std::time::Duration;

use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::time::{sleep, timeout};

use crate::app::driver::{memory, settings_file};
use crate::app::protocol::{self, DaemonState, PATIENCE, Request};
use crate::config::{FORMAT_VARIABLE, Sources};
use crate::engine::Memory;
use crate::linux::calls::systemctl;
use crate::linux::pool::Pool;
use crate::linux::presence;
use crate::linux::root::Root;
use crate::linux::{process, sysfs};
use crate::model::Fatal;
use crate::output::advice::Note;

/// After a daemon that has too many clients has hung up, or had no room in its queue.
const CALL_AGAIN: Duration = Duration::from_millis(50);

pub enum Service {
    Running(Box<DaemonState>),
    /// There is a daemon, and it does not answer.
    Hung,
    Stopped,
}

/// One request to the daemon, and its answers.
pub struct Connection(BufReader<UnixStream>);

impl Connection {
    pub async fn open(root: &Root, request: &Request) -> io::Result<Connection> {
        let mut stream = UnixStream::from_std(presence::connect(root)?)?;
        timeout(PATIENCE, stream.write_all(&protocol::line(request))).await??;
        Ok(Connection(BufReader::new(stream)))
    }

    pub async fn receive<Answer: DeserializeOwned>(&mut self) -> io::Result<Answer> {
        let mut line = Vec::new();
        timeout(PATIENCE, self.0.read_until(b'\n', &mut line)).await??;
        Ok(serde_json::from_slice(&line)?)
    }
}

impl Service {
    pub async fn find(root: &Root) -> Service {
        let find = async {
            loop {
                match async { Connection::open(root, &Request::Snapshot).await?.receive().await }.await {
                    Ok(state) => return Service::Running(state),
                    Err(error) if error.kind() == io::ErrorKind::ConnectionRefused => return Service::Stopped,
                    Err(_) => sleep(CALL_AGAIN).await,
                }
            }
        };
        timeout(PATIENCE, find).await.unwrap_or(Service::Hung)
    }

    pub fn state(&self) -> Option<&DaemonState> {
        if let Service::Running(state) = self { Some(state) } else { None }
    }

    /// `own`, with whatever it leaves open filled in from the service, and the file read.
    pub async fn complete(&self, pool: &Pool, own: Sources) -> Result<Sources, Fatal> {
        let Service::Running(state) = self else {
            let variable = match own.variable.clone() {
                None => unit_format(pool).await,
                variable => variable,
            };
            return settings_file::read_at_start(pool.root(), &Sources { variable, ..own });
        };
        let theirs = &state.sources;
        let formats = if own.format.is_some() || own.variable.is_some() { &own } else { theirs };
        let sources = Sources {
            variable: formats.variable.clone(),
            format: formats.format.clone(),
            host: own.host.clone().or(theirs.host.clone()),
            ..theirs.clone()
        };
        if own.path.is_some() {
            return settings_file::read_at_start(pool.root(), &Sources { path: own.path, ..sources });
        }
        Ok(sources)
    }

    /// Whether a daemon that started now would refuse the settings.
    pub async fn are_settings_refused(&self, pool: &Pool, own: &Sources) -> bool {
        let sources = match self.state() {
            Some(state) if own.path.is_none() => &state.sources,
            _ => own,
        };
        match settings_file::read(pool, sources).await {
            Ok(bytes) => sources.with_file(Ok(bytes)).and_then(|sources| sources.settings()).is_err(),
            // The daemon may well be able to read what we cannot.
            Err(_) => pool.root().is_privileged() && self.state().is_none(),
        }
    }

    pub fn memory(&self, root: &Root, sources: &Sources) -> Memory {
        match self {
            // Its last real hostname is of no use to a command that takes the name from elsewhere.
            Service::Running(state) if (&state.sources.host, &state.sources.file) != (&sources.host, &sources.file) => {
                Memory { host: None, ..state.memory.clone() }
            }
            Service::Running(state) => state.memory.clone(),
            Service::Hung | Service::Stopped => memory::recall(root),
        }
    }

    /// What an administrator should know about the service, given the sources that we use. The daemon's copy of
    /// the settings is the one in force, but a fault in the file is still ours to report.
    pub async fn notes(&self, pool: &Pool, sources: &Sources) -> Result<Vec<Note>, Fatal> {
        let mut notes: Vec<Note> = sources.settings()?.1.into_iter().map(Note::Settings).collect();
        let is_ours = |pid: &u32| *pid == std::process::id() || self.state().is_some_and(|state| state.pid == *pid);
        if !matches!(self, Service::Hung) && !process::named("rdma-ndd").iter().all(is_ours) {
            notes.push(Note::StockDaemon);
        }
        match self {
            Service::Stopped => notes.push(Note::NoDaemon),
            Service::Hung => notes.push(Note::DaemonHung),
            Service::Running(state) if state.sources != *sources => notes.push(Note::OtherSettings),
            Service::Running(state) => {
                // Without root, or in another mount namespace, we may not see the file that the daemon does.
                if let Ok(bytes) = settings_file::read(pool, sources).await {
                    let on_disk = sources.with_file(Ok(bytes))?;
                    on_disk.settings()?;
                    if on_disk != *sources {
                        notes.push(Note::FileChanged);
                    }
                }
                if state.refused_reload.is_some() && !notes.contains(&Note::FileChanged) {
                    notes.push(Note::RefusedReload);
                }
            }
        }
        Ok(notes)
    }
}

/// On a host with no devices, only the settings are worth a note.
pub fn notes_without_devices(root: &Root, notes: &mut Vec<Note>) {
    notes.retain(|note| matches!(note, Note::Settings(_)));
    notes.push(Note::NoDevices { has_rdma_core: sysfs::has_rdma_core(root) });
}

async fn unit_format(pool: &Pool) -> Option<String> {
    // A worker is worth forking only where systemd runs.
    if !systemctl::is_booted(pool.root()) {
        return None;
    }
    let format = pool.run(PATIENCE * 4, |worker| systemctl::unit_variable(worker, FORMAT_VARIABLE)).await;
    format.ok()?.filter(|format| !format.is_empty())
}
