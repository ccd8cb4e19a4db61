//! What the service wants and knows, so that a command from a shell agrees with it.

use std::fs::File;
use std::io;

use serde::{Deserialize, Serialize};

use crate::config::{FORMAT_VARIABLE, Sources};
use crate::engine::{Counters, Engine, Memory};
use crate::exit::Fatal;
use crate::linux::{process, run_dir, systemd};
use crate::report::Row;

/// What the daemon publishes. It is private to one release: a reader that cannot parse it does without.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct State {
    pub pid: u32,
    pub sources: Sources,
    pub memory: Memory,
    pub counters: Counters,
    pub rows: Vec<Row>,
}

impl State {
    pub fn of(engine: &Engine, sources: &Sources) -> State {
        State {
            pid: std::process::id(),
            sources: sources.clone(),
            memory: engine.memory(),
            counters: engine.counters(),
            rows: engine.rows(),
        }
    }

    /// This process counts as a running daemon for as long as it keeps the result.
    pub fn publish(&self) -> io::Result<File> {
        run_dir::publish(&serde_json::to_vec(self)?)
    }
}

pub enum Service {
    Running(State),
    /// With what the last daemon or `--once` left behind.
    Stopped(Option<State>),
}

impl Service {
    pub fn find() -> Service {
        let published = run_dir::read_published().ok();
        match published.and_then(|(state, is_live)| Some((serde_json::from_slice(&state).ok()?, is_live))) {
            Some((state, true)) => Service::Running(state),
            left => Service::Stopped(left.map(|(state, _)| state)),
        }
    }

    /// `own`, with whatever it leaves open filled in from the service, and the file read.
    pub fn complete(&self, own: Sources) -> Result<Sources, Fatal> {
        let has_format = own.flag.is_some() || own.variable.is_some();
        let Service::Running(State { sources: theirs, .. }) = self else {
            let variable = own
                .variable
                .clone()
                .or_else(|| systemd::unit_variable(FORMAT_VARIABLE).filter(|format| !format.is_empty()));
            return Sources { variable, ..own }.reread();
        };
        let formats = if has_format { &own } else { theirs };
        let sources = Sources { variable: formats.variable.clone(), flag: formats.flag.clone(), ..theirs.clone() };
        if own.path.is_some() {
            return Sources { path: own.path, ..sources }.reread();
        }
        // The daemon's copy is the one in force, but a fault in the file is still ours to report.
        if File::open(sources.path()).is_ok() {
            sources.reread()?.settings()?;
        }
        Ok(sources)
    }

    pub fn memory(&self) -> Memory {
        match self {
            Service::Running(state) => state.memory.clone(),
            // Only a driver's refusal stays true for good.
            Service::Stopped(left) => Memory {
                read_only: left.iter().flat_map(|state| state.memory.read_only.clone()).collect(),
                ..Memory::default()
            },
        }
    }

    /// What an administrator should know about the service, given the sources that we use.
    pub fn notes(&self, sources: &Sources) -> Vec<String> {
        let ours = match self {
            Service::Running(state) => Some(state),
            Service::Stopped(_) => None,
        };
        let mut notes = Vec::new();
        let is_ours = |pid: &u32| *pid == std::process::id() || ours.is_some_and(|state| state.pid == *pid);
        if !process::named("rdma-ndd").iter().all(is_ours) {
            notes.push(format!(
                "the stock rdma-ndd is running, which never checks the SM; see `systemctl cat {}` for what starts it",
                systemd::UNIT
            ));
        }
        match ours {
            None => notes.push("the nodedescd daemon is not running, so nothing keeps these names right".to_owned()),
            Some(state) if state.sources != *sources => {
                notes.push(
                    "the running daemon has other settings than this command, and will enforce its own".to_owned(),
                );
            }
            Some(state) if !sources.reread().is_ok_and(|on_disk| on_disk == state.sources) => {
                notes
                    .push(format!("the settings file has changed; apply it with `systemctl reload {}`", systemd::UNIT));
            }
            Some(_) => {}
        }
        notes
    }
}
