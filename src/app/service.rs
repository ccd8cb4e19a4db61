//! What the service wants and knows, so that a command from a shell agrees with it.

use std::io;
use std::time::Duration;

use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::time::{sleep, timeout};

use super::memory;
use super::protocol::{self, DaemonState, PATIENCE, Request};
use crate::config::{FORMAT_VARIABLE, Sources};
use crate::engine::Memory;
use crate::linux::calls::{files, systemctl};
use crate::linux::events::presence;
use crate::linux::pool::Pool;
use crate::linux::root::Root;
use crate::linux::{process, sysfs};
use crate::model::{Fatal, Fault};
use crate::output::advice::Remark;
use crate::output::errors::{Explain, span};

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
            return read_at_start(&Sources { variable, ..own });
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
            return read_at_start(&Sources { path: own.path, ..sources });
        }
        Ok(sources)
    }

    /// Whether a daemon that started now would refuse the settings.
    pub async fn are_settings_refused(&self, pool: &Pool, own: &Sources) -> bool {
        let sources = match self.state() {
            Some(state) if own.path.is_none() => &state.sources,
            _ => own,
        };
        match read_settings_file(pool, sources).await {
            Ok(bytes) => sources.with_file(Ok(bytes)).and_then(|sources| sources.settings()).is_err(),
            // The daemon may well be able to read what we cannot.
            Err(_) => process::is_root() && self.state().is_none(),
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
    pub async fn remarks(&self, pool: &Pool, sources: &Sources) -> Result<Vec<Remark>, Fatal> {
        let mut remarks: Vec<Remark> = sources.settings()?.1.into_iter().map(Remark::Settings).collect();
        let is_ours = |pid: &u32| *pid == std::process::id() || self.state().is_some_and(|state| state.pid == *pid);
        if !matches!(self, Service::Hung) && !process::named("rdma-ndd").iter().all(is_ours) {
            remarks.push(Remark::StockDaemon);
        }
        match self {
            Service::Stopped => remarks.push(Remark::NoDaemon),
            Service::Hung => remarks.push(Remark::DaemonHung),
            Service::Running(state) if state.sources != *sources => remarks.push(Remark::OtherSettings),
            Service::Running(state) => {
                // Without root, or in another mount namespace, we may not see the file that the daemon does.
                if let Ok(bytes) = read_settings_file(pool, sources).await {
                    let on_disk = sources.with_file(Ok(bytes))?;
                    on_disk.settings()?;
                    if on_disk != *sources {
                        remarks.push(Remark::FileChanged);
                    }
                }
                if state.refused_reload.is_some() && !remarks.contains(&Remark::FileChanged) {
                    remarks.push(Remark::RefusedReload);
                }
            }
        }
        Ok(remarks)
    }
}

/// On a host with no devices, only the settings are worth a remark.
pub fn remarks_without_devices(root: &Root, remarks: &mut Vec<Remark>) {
    remarks.retain(|remark| matches!(remark, Remark::Settings(_)));
    remarks.push(Remark::NoDevices { has_rdma_core: sysfs::has_rdma_core(root) });
}

async fn unit_format(pool: &Pool) -> Option<String> {
    // A worker is worth forking only where systemd runs.
    if !systemctl::is_booted(pool.root()) {
        return None;
    }
    let format = pool.run(PATIENCE * 4, |worker| systemctl::unit_variable(worker, FORMAT_VARIABLE)).await;
    format.ok()?.filter(|format| !format.is_empty())
}

/// The same sources, with their file. Only one that the command line names may be a pipe.
pub fn read_at_start(sources: &Sources) -> Result<Sources, Fatal> {
    let read = if sources.path.is_some() { files::read_at_start } else { files::read_regular_at_start };
    sources.with_file(read(sources.path()))
}

/// The same sources, with the file as it is now.
pub async fn reread(pool: &Pool, sources: &Sources) -> Result<Sources, Fatal> {
    sources.with_file(read_settings_file(pool, sources).await)
}

async fn read_settings_file(pool: &Pool, sources: &Sources) -> io::Result<Vec<u8>> {
    let (path, may_be_missing) = (sources.path().to_owned(), sources.path.is_none());
    let read = pool.run(PATIENCE, move |worker| match files::read(worker, &path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound && may_be_missing => Ok(Vec::new()),
        read => read.map_err(|error| error.to_string()),
    });
    match read.await {
        Ok(read) => read.map_err(io::Error::other),
        Err(Fault::Hung(time)) => Err(io::Error::other(format!("no answer within {}", span(time)))),
        Err(fault) => Err(io::Error::other(fault.explain())),
    }
}
