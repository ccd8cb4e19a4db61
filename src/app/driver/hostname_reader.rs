//! Reading the machine's name. That takes files, and a file can stall, so a worker does it.

use std::io;
use std::path::Path;
use std::time::Duration;

use tokio::sync::oneshot;

use crate::config::{HostSource, Settings};
use crate::linux::calls::{files, hostname};
use crate::linux::clock;
use crate::linux::pool::{Pool, Worker};
use crate::model::{Fault, Moment};
use crate::naming::Hostname;
use crate::naming::hostname::flaw_of_label;
use crate::output::errors::{Explain, span};

/// A read that takes longer is reported, and still waited for.
const PATIENCE: Duration = Duration::from_secs(3);
/// How often the name is read while it is in a file that gives none, or cannot be read.
const RETRY: Duration = Duration::from_secs(1);

/// `None` is a placeholder.
type Reading = Result<Option<Hostname>, String>;

pub fn read(worker: &Worker, source: &HostSource, placeholders: &[String]) -> Reading {
    Ok(match source {
        HostSource::Label(label) => Hostname::real(label, placeholders),
        HostSource::File(path) => read_label(worker, path)?.and_then(|label| Hostname::real(&label, placeholders)),
        HostSource::Kernel => {
            let name = hostname::kernel_hostname(worker).map_err(|error| error.to_string())?;
            Hostname::of_kernel(&name, &hostname::clues(worker), placeholders)
        }
    })
}

/// A file that is missing or empty has not been provisioned yet.
fn read_label(worker: &Worker, path: &Path) -> Result<Option<String>, String> {
    let mut lines = match files::read_lines(worker, path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        read => read.map_err(|error| error.to_string())?,
    };
    if lines.len() > 1 {
        return Err("it must hold a single word".to_owned());
    }
    match lines.first().and_then(|line| flaw_of_label(line)) {
        Some(flaw) => Err(format!("it must hold a single word, which {flaw}")),
        None => Ok(lines.pop()),
    }
}

fn stalled() -> String {
    format!("no answer within {}; is its file system stalled?", span(PATIENCE))
}

/// It has one read under way at a time, so that a stalled mount collects no workers.
pub struct HostnameReader {
    state: State,
    /// Why there is no name to be had, if that is so.
    pub error: Option<String>,
}

enum State {
    Idle { next: Option<Moment> },
    Reading { reply: oneshot::Receiver<Result<Reading, Fault>>, since: Moment, is_outdated: bool },
    Read { reading: Reading, is_outdated: bool },
}

impl Default for HostnameReader {
    fn default() -> HostnameReader {
        HostnameReader { state: State::Idle { next: Some(Moment::AT_ONCE) }, error: None }
    }
}

impl HostnameReader {
    pub fn read_again(&mut self) {
        match &mut self.state {
            State::Idle { next } => *next = Some(Moment::AT_ONCE),
            State::Reading { is_outdated, .. } | State::Read { is_outdated, .. } => *is_outdated = true,
        }
    }

    /// Whether a name is awaited that will most likely come.
    pub fn is_busy(&self) -> bool {
        let is_idle = matches!(self.state, State::Idle { next } if next != Some(Moment::AT_ONCE));
        self.error.is_none() && !is_idle
    }

    pub fn start_if_due(&mut self, pool: &Pool, settings: &Settings) {
        let now = clock::now();
        if matches!(self.state, State::Idle { next: Some(at) } if at <= now) {
            let (source, placeholders) = (settings.host.clone(), settings.placeholders.clone());
            let (sender, reply) = oneshot::channel();
            pool.enqueue(move |worker| read(worker, &source, &placeholders), |reading| drop(sender.send(reading)));
            self.state = State::Reading { reply, since: now, is_outdated: false };
        }
    }

    /// Returns once there is something to take or to start.
    pub async fn ready(&mut self) {
        match &mut self.state {
            State::Idle { next } => clock::sleep_until(*next).await,
            State::Reading { reply, since, is_outdated } => {
                let report_at = if self.error.is_none() { Some(*since + PATIENCE) } else { None };
                tokio::select! {
                    reply = reply => {
                        let reading = match reply.unwrap_or(Err(Fault::WorkerKilled)) {
                            Ok(reading) => reading,
                            // A worker does not wait for a stalled mount for ever.
                            Err(_) if *since + PATIENCE <= clock::now() => Err(stalled()),
                            Err(fault) => Err(fault.explain()),
                        };
                        self.state = State::Read { reading, is_outdated: *is_outdated };
                    }
                    () = clock::sleep_until(report_at) => {}
                }
            }
            State::Read { .. } => {}
        }
    }

    /// The name, if a read has just ended or been given up on. `Some(None)` is no name.
    pub fn take(&mut self, settings: &Settings, has_host: bool) -> Option<Option<Hostname>> {
        let now = clock::now();
        let reading = match &self.state {
            State::Reading { since, .. } if self.error.is_none() && *since + PATIENCE <= now => Err(stalled()),
            State::Read { reading, is_outdated } => {
                let reading = reading.clone();
                let awaits_file = matches!(settings.host, HostSource::File(_)) && !has_host && reading == Ok(None);
                let next = match (is_outdated, awaits_file || reading.is_err()) {
                    (true, _) => Some(Moment::AT_ONCE),
                    (false, true) => Some(now + RETRY),
                    (false, false) => None,
                };
                self.state = State::Idle { next };
                reading
            }
            State::Idle { .. } | State::Reading { .. } => return None,
        };
        self.error = reading.as_ref().err().map(|cause| match &settings.host {
            HostSource::File(path) => format!("cannot use host_file {}: {cause}", path.display()),
            _ => format!("cannot read the hostname: {cause}"),
        });
        match reading {
            Ok(host) => Some(host),
            // An error is no placeholder, and takes no name away.
            Err(_) if has_host => None,
            Err(_) => Some(None),
        }
    }
}
