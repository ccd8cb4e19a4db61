//! Every decision, with no I/O and no clock.
//!
//! A driver feeds [`Engine::handle`] with events, runs the jobs that [`Engine::poll`] returns, and
//! sleeps until [`Engine::deadline`]. The daemon, `--once`, `status` and the simulations all do so.

mod card;
mod context;
mod device;
mod job;
mod noise;
mod pacing;
mod port;
mod verdict;

use std::collections::{BTreeMap, BTreeSet};

pub use context::{Counters, Level, Note};
pub use job::{Failure, Job, Link, Outcome, PortState, Reply, SA_TIMEOUT, Task};
pub use noise::TRAP_GAP;
pub use pacing::Pacing;

use self::context::Context;
use self::device::Device;
use self::port::Step;
use crate::config::Settings;
use crate::ids::{DeviceId, Identity};
use crate::naming::{self, Host, Wanted, Warning};
use crate::report::Row;
use crate::text::{Printable, Text};
use crate::time::{Moment, earliest};

/// The most SA queries that one host has under way.
pub const MAX_QUERIES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Daemon,
    /// `--once`: repair, and come to an end.
    Repair,
    /// `status`: ask, and change nothing.
    Observe,
}

#[derive(Clone, Debug)]
pub enum Event {
    /// A device that is new or renamed, with the text on its card.
    Seen(Identity, Text),
    Gone(DeviceId),
    /// Someone, perhaps we, wrote to the card, which now holds this.
    Touched(DeviceId, Text),
    /// `None` is a placeholder.
    Host(Option<Host>),
    Settings(Settings),
    /// The kernel has finished adding or renaming some device.
    Registered,
    UmadAppeared,
    /// Some port may have changed its state, or be back on another fabric with the same LIDs.
    LinkHint,
    /// `card` is read after the job's end, and is `None` if the device has just left its name.
    Finished {
        job: Job,
        outcome: Outcome,
        card: Option<Text>,
    },
}

/// What a daemon has learnt that a fresh look at the host would not show.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Memory {
    /// The last real hostname.
    pub host: Option<Host>,
    pub read_only: BTreeSet<DeviceId>,
    /// Cards that have held their name, and may since have been yielded to another writer.
    pub claimed: BTreeSet<DeviceId>,
}

pub struct Engine {
    context: Context,
    devices: BTreeMap<DeviceId, Device>,
    host: Option<Host>,
    /// Applied at the first naming.
    recalled: Memory,
    /// The inputs of naming have changed. One poll takes in any number of such changes.
    must_rename: bool,
    awaits_host: bool,
    warned: BTreeSet<Warning>,
}

impl Engine {
    pub fn new(settings: Settings, mode: Mode, pacing: Pacing, seed: u64, now: Moment) -> Engine {
        Engine {
            context: Context {
                mode,
                pacing,
                settings,
                started: now,
                now,
                random: fastrand::Rng::with_seed(seed),
                counters: Counters::default(),
                notes: Vec::new(),
            },
            devices: BTreeMap::new(),
            host: None,
            recalled: Memory::default(),
            must_rename: false,
            awaits_host: false,
            warned: BTreeSet::new(),
        }
    }

    /// Starts from what the daemon knows, so as to want what it wants.
    pub fn recall(&mut self, memory: Memory) {
        self.host = self.host.take().or(memory.host.clone());
        self.recalled = memory;
        self.must_rename = true;
    }

    pub fn memory(&self) -> Memory {
        let ids = |keep: fn(&Device) -> bool| {
            self.devices.values().filter(|device| keep(device)).map(|device| device.identity.id).collect()
        };
        Memory {
            host: self.host.clone(),
            read_only: ids(|device| device.refusal == Some(Failure::ReadOnly)),
            claimed: ids(|device| device.card.is_claimed()),
        }
    }

    pub fn handle(&mut self, event: Event, now: Moment) {
        let context = &mut self.context;
        context.now = now;
        let devices = self.devices.values_mut();
        match event {
            Event::Seen(identity, text) => self.seen(identity, text),
            Event::Gone(id) => {
                if let Some(device) = self.devices.remove(&id) {
                    context.note(Level::Info, Some(&device.identity.name), None, "removed".to_owned());
                    self.must_rename = true;
                }
            }
            Event::Touched(id, text) => {
                // During our own write the text may be ours or not; the job's end settles that.
                if let Some(device) = self.devices.get_mut(&id).filter(|device| !device.is_writing()) {
                    device.read(text, true, context);
                }
            }
            Event::Host(host) => self.host_read(host),
            Event::Settings(settings) => self.reconfigure(settings),
            Event::Registered => devices.for_each(|device| device.registered(now)),
            Event::UmadAppeared => devices.flat_map(Device::ports_mut).for_each(|port| port.umad_appeared(context)),
            Event::LinkHint => devices.for_each(|device| {
                device.stir(now);
                device.doubt(context);
            }),
            Event::Finished { job, outcome, card } => {
                if let Some(device) = self.devices.get_mut(&job.device.id) {
                    let touched = matches!(job.task, Task::Write(_));
                    device.finished(job.task, outcome, context);
                    if let Some(text) = card.filter(|_| !device.is_writing()) {
                        device.read(text, touched, context);
                    }
                }
            }
        }
    }

    /// Starts every job that is due.
    pub fn poll(&mut self, now: Moment) -> Vec<Job> {
        self.context.now = now;
        if std::mem::take(&mut self.must_rename) {
            self.rename();
        }
        let mut queries = self.query_expiries();
        let mut jobs = Vec::new();
        for device in self.devices.values_mut() {
            while let Some(task) = device.start(query_at(&queries), &mut self.context) {
                if matches!(task, Task::Ask { .. }) {
                    queries.push(query_expiry(now));
                }
                let device = device.identity.clone();
                jobs.push(Job { device, task });
            }
        }
        jobs
    }

    /// When to poll again if no event comes first.
    pub fn deadline(&self) -> Option<Moment> {
        let query_at = query_at(&self.query_expiries());
        let devices = self.devices.values().map(|device| device.deadline(query_at, &self.context));
        earliest(devices.chain([self.must_rename.then_some(self.context.now)]))
    }

    pub fn take_notes(&mut self) -> Vec<Note> {
        std::mem::take(&mut self.context.notes)
    }

    /// All that has been warned of under the present settings.
    pub fn warnings(&self) -> impl Iterator<Item = Warning> {
        self.warned.iter().copied()
    }

    pub fn counters(&self) -> Counters {
        self.context.counters
    }

    pub fn settings(&self) -> &Settings {
        &self.context.settings
    }

    pub fn has_host(&self) -> bool {
        self.host.is_some()
    }

    /// The verdict on every port, in the order of the devices' names.
    pub fn rows(&self) -> Vec<Row> {
        self.rows_of(self.devices.values())
    }

    /// The rows of the devices that `--once` or `status` is still waiting for.
    pub fn pending_rows(&self) -> Vec<Row> {
        self.rows_of(self.devices.values().filter(|device| !verdict::is_concluded(device, &self.context)))
    }

    fn rows_of<'a>(&self, devices: impl Iterator<Item = &'a Device>) -> Vec<Row> {
        let mut rows: Vec<Row> = devices.flat_map(|device| verdict::rows(device, &self.context)).collect();
        // By length first, so that mlx5_2 comes before mlx5_10.
        rows.sort_by(|a, b| (a.device.len(), &a.device, a.port).cmp(&(b.device.len(), &b.device, b.port)));
        rows
    }

    fn seen(&mut self, identity: Identity, text: Text) {
        self.must_rename = true;
        match self.devices.get_mut(&identity.id) {
            Some(device) => {
                let message = format!("renamed from {}", device.identity.name);
                self.context.note(Level::Info, Some(&identity.name), None, message);
                device.identity = identity;
            }
            None => {
                self.devices.insert(identity.id, Device::new(identity, text, self.context.now));
            }
        }
    }

    /// A placeholder that comes back leaves the last real name in force.
    fn host_read(&mut self, host: Option<Host>) {
        if let Some(host) = host.filter(|host| Some(host) != self.host.as_ref()) {
            let message = format!("the hostname is {}", Printable(host.full()));
            self.context.note(Level::Info, None, None, message);
            self.host = Some(host);
            self.must_rename = true;
        }
    }

    fn reconfigure(&mut self, settings: Settings) {
        let context = &mut self.context;
        let is_new_timer = settings.verify_interval != context.settings.verify_interval;
        // A name from a source that is no longer used, or now called a placeholder, is not kept.
        let kept = self.host.take().filter(|_| settings.host == context.settings.host);
        self.host = kept.and_then(|host| Host::real(host.full(), &settings.placeholders));
        context.settings = settings;
        self.warned.clear();
        self.must_rename = true;
        for device in self.devices.values_mut() {
            device.stir(context.now);
            if is_new_timer {
                device.ports_mut().iter_mut().for_each(|port| port.restart(context));
            }
        }
    }

    fn rename(&mut self) {
        let identities: Vec<&Identity> = self.devices.values().map(|device| &device.identity).collect();
        let plan = naming::plan(&self.context.settings, self.host.as_ref(), &identities);
        for warning in plan.warnings.into_iter().filter(|&warning| self.warned.insert(warning)) {
            self.context.note(Level::Warning, None, None, warning.to_string());
        }
        let awaits_host = plan.wanted.contains(&Wanted::AwaitingHost);
        if awaits_host && !self.awaits_host {
            let message = "the host has no name yet, or only a placeholder; waiting for a real one";
            self.context.note(Level::Info, None, None, message.to_owned());
        }
        self.awaits_host = awaits_host;
        let recalled = std::mem::take(&mut self.recalled);
        for ((id, device), wanted) in self.devices.iter_mut().zip(plan.wanted) {
            device.card.want(wanted);
            if recalled.claimed.contains(id) {
                device.card.assume_claimed();
            }
            if recalled.read_only.contains(id) {
                device.refusal = Some(Failure::ReadOnly);
            }
        }
    }

    /// For each query under way, when it stops counting against [`MAX_QUERIES`].
    fn query_expiries(&self) -> Vec<Moment> {
        let ports = self.devices.values().flat_map(Device::ports);
        let started = ports.filter_map(|port| port.running).filter(|&(step, _)| step == Step::Ask);
        started.map(|(_, at)| query_expiry(at)).filter(|&at| at > self.context.now).collect()
    }
}

/// A query that outlives its timeouts is stuck on its card, and must not hold up other cards.
fn query_expiry(started: Moment) -> Moment {
    started + SA_TIMEOUT * 2 + std::time::Duration::from_secs(1)
}

/// When one more query may start.
fn query_at(expiries: &[Moment]) -> Moment {
    let first_free = expiries.iter().min().filter(|_| expiries.len() >= MAX_QUERIES);
    first_free.copied().unwrap_or_default()
}
