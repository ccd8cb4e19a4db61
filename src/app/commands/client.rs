//! What the service wants and knows, so that a command from a shell agrees with it.

use std::io::{self, ErrorKind};
use std::time::Duration;

use tokio::time::{sleep, timeout};

use super::connection::Connection;
use crate::app::driver::{memory, settings_file};
use crate::app::protocol::{DaemonOptions, DaemonState, PATIENCE, RELEASE, Request};
use crate::config::{FORMAT_VARIABLE, Sources};
use crate::engine::Memory;
use crate::linux::calls::unit_environment::{Scope, Unit};
use crate::linux::lock::Role;
use crate::linux::pool::Pool;
use crate::linux::root::Root;
use crate::linux::socket::Socket;
use crate::linux::{process, sysfs};
use crate::model::Fatal;
use crate::output::advice::Note;

/// After a daemon that has too many clients has hung up, or had no room in its queue.
const CALL_AGAIN: Duration = Duration::from_millis(50);

pub enum Service {
    Running(Box<DaemonState>),
    /// There is a daemon, and it does not answer.
    Hung,
    /// The program was upgraded, and the daemon has not been restarted.
    OtherRelease,
    Stopped,
}

impl Service {
    pub async fn find(root: &Root) -> Service {
        let find = async {
            loop {
                match ask_for_state(root).await {
                    Ok(service) => return service,
                    // One that holds the lock may be about to listen.
                    Err(error) if is_nobody_listening(&error) && !Role::Daemon.is_taken(root) => {
                        return Service::Stopped;
                    }
                    Err(_) => sleep(CALL_AGAIN).await,
                }
            }
        };
        // A daemon of the first release holds the lock, and has no socket.
        let silent = || if Socket::Public.inode(root).is_some() { Service::Hung } else { Service::OtherRelease };
        timeout(PATIENCE, find).await.unwrap_or_else(|_| silent())
    }

    pub fn state(&self) -> Option<&DaemonState> {
        if let Service::Running(state) = self { Some(state) } else { None }
    }

    /// The daemon's state, unless `own` asks for other options than it has.
    pub fn state_for(&self, own: &Sources) -> Option<&DaemonState> {
        self.state().filter(|state| DaemonOptions::of(&over_daemons(own, state)) == state.options)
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
        let sources = over_daemons(&own, state);
        match (&state.for_root, &own.path) {
            (Some(for_root), None) => Ok(Sources { file: for_root.settings_file.clone(), ..sources }),
            _ => settings_file::read_at_start(pool.root(), &sources),
        }
    }

    /// Whether a daemon that started now would refuse the settings.
    pub async fn are_settings_refused(&self, pool: &Pool, own: &Sources) -> bool {
        let sources = match self.state() {
            Some(state) if own.path.is_none() => state.options.to_sources(),
            _ => own.clone(),
        };
        match settings_file::read(pool, &sources).await {
            Ok(Ok(bytes)) => sources.with_file(Ok(bytes)).and_then(|sources| sources.settings()).is_err(),
            // The daemon may well be able to read what we cannot.
            Ok(Err(_)) => pool.root().is_privileged() && self.state().is_none(),
            // A worker that could not be forked says nothing of the file.
            Err(_) => false,
        }
    }

    pub fn memory(&self, root: &Root, sources: &Sources) -> Memory {
        let Some(DaemonState { options, for_root: Some(for_root), .. }) = self.state() else {
            return memory::recall(root);
        };
        // Its last real hostname is of no use to a command that takes the name from elsewhere.
        let has_same_host = options.to_sources().host == sources.host && for_root.settings_file == sources.file;
        Memory { host: for_root.memory.host.clone().filter(|_| has_same_host), ..for_root.memory.clone() }
    }

    /// What an administrator should know about the service. `sources` are the command's, unless it goes by the daemon's.
    pub async fn notes(&self, pool: &Pool, sources: Option<&Sources>) -> Result<Vec<Note>, Fatal> {
        let warnings = match (sources, self.state()) {
            (Some(sources), _) => sources.settings()?.1,
            (None, state) => state.map(|state| state.settings_warnings.clone()).unwrap_or_default(),
        };
        let mut notes: Vec<Note> = warnings.into_iter().map(Note::Settings).collect();
        // A daemon that does not tell its process id may itself run under the stock one's name.
        let is_known = matches!(self, Service::Running(_) | Service::Stopped);
        let is_ours = |pid: &u32| *pid == std::process::id() || self.state().is_some_and(|state| state.pid == *pid);
        if is_known && !process::named("rdma-ndd").iter().all(is_ours) {
            notes.push(Note::StockDaemon);
        }
        notes.extend(match self {
            Service::Stopped => Some(Note::NoDaemon),
            Service::Hung => Some(Note::DaemonHung),
            Service::OtherRelease => Some(Note::OtherRelease),
            Service::Running(state) if sources.is_some_and(|sources| !are_in_force(sources, state)) => {
                Some(Note::OtherSettings)
            }
            Service::Running(state) => {
                note_on_file(pool, state).await.or(state.has_refused_reload.then_some(Note::RefusedReload))
            }
        });
        Ok(notes)
    }
}

async fn ask_for_state(root: &Root) -> io::Result<Service> {
    // Other users cannot connect to the first, and older releases have only the second.
    let mut connection = match Connection::open(root, Socket::RootOnly, Request::Snapshot).await {
        Ok(connection) => connection,
        Err(_) => Connection::open(root, Socket::Public, Request::Snapshot).await?,
    };
    let answer: serde_json::Value = connection.receive(PATIENCE).await?;
    Ok(match serde_json::from_value::<Box<DaemonState>>(answer) {
        Ok(state) if state.release == RELEASE => Service::Running(state),
        _ => Service::OtherRelease,
    })
}

fn is_nobody_listening(error: &io::Error) -> bool {
    !matches!(
        error.kind(),
        ErrorKind::WouldBlock
            | ErrorKind::TimedOut
            | ErrorKind::UnexpectedEof
            | ErrorKind::ConnectionReset
            | ErrorKind::BrokenPipe
    )
}

/// `own` options, and the daemon's where there are none. The file is not read.
fn over_daemons(own: &Sources, state: &DaemonState) -> Sources {
    let (own, theirs) = (own.clone(), state.options.to_sources());
    let has_format = own.format.is_some() || own.variable.is_some();
    let (format, variable) = if has_format { (own.format, own.variable) } else { (theirs.format, theirs.variable) };
    Sources { path: own.path.or(theirs.path), file: String::new(), variable, format, host: own.host.or(theirs.host) }
}

/// Whether the daemon has these very sources, as far as it has told us.
pub fn are_in_force(sources: &Sources, state: &DaemonState) -> bool {
    DaemonOptions::of(sources) == state.options
        && state.for_root.as_ref().is_none_or(|for_root| for_root.settings_file == sources.file)
}

/// The daemon's copy of the settings is the one in force, so a fault in the file is worth only a note.
async fn note_on_file(pool: &Pool, state: &DaemonState) -> Option<Note> {
    let sources = state.options.to_sources();
    // Without root, or in another mount namespace, we may not see the file that the daemon does.
    let bytes = settings_file::read(pool, &sources).await.ok()?.ok()?;
    match sources.with_file(Ok(bytes)).and_then(|on_disk| on_disk.settings().map(|_| on_disk)) {
        Ok(on_disk) => (!are_in_force(&on_disk, state)).then_some(Note::FileChanged),
        Err(error) => Some(Note::FileRefused(error.message)),
    }
}

/// On a host with no devices, only the settings are worth a note.
pub fn notes_without_devices(root: &Root, notes: &mut Vec<Note>) {
    notes.retain(|note| matches!(note, Note::Settings(_) | Note::FileRefused(_)));
    notes.push(Note::NoDevices { has_rdma_core: sysfs::has_rdma_core(root) });
}

async fn unit_format(pool: &Pool) -> Option<String> {
    let format = pool.run(PATIENCE * 4, |worker| Unit::read(worker, Scope::ThisBoot)?.variable(FORMAT_VARIABLE)).await;
    format.ok()?.ok()?.filter(|format| !format.is_empty())
}
