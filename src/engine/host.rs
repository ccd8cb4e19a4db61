//! The engine of one host: its devices, its name, and the limit on its queries.

use std::collections::{BTreeMap, BTreeSet};

use super::check::Phase;
use super::context::{Context, Duties};
use super::device::{Access, Device};
use super::name_review::NameReview;
use super::note::{News, Note};
use super::pacing::Pacing;
use super::port::Port;
use super::port_poll::Ports;
use super::query_limit::QueryLimit;
use super::snapshot::{Counters, DevicePorts, Memory, Row, Snapshot};
use super::verdict;
use crate::config::Settings;
use crate::model::{Adapter, DeviceId, Fault, Identity, Job, Moment, PortNumber, Reply, Text, earliest};
use crate::naming::{self, Candidate, Choice, Claimant, Host, Numbering, Wanted};

#[derive(Clone, Debug)]
pub enum Event {
    /// A device that is new or renamed, with the text on its card.
    Seen(Identity, Result<Text, Fault>),
    Gone(DeviceId),
    /// Someone, perhaps we, wrote to the card, which now holds this.
    Touched(DeviceId, Result<Text, Fault>),
    /// The card was read for no such cause.
    Read(DeviceId, Result<Text, Fault>),
    /// `None` is a placeholder.
    Host(Option<Host>),
    Settings(Settings),
    /// The kernel has finished adding or renaming some device, or its umad device.
    Registered,
    /// Some port may have changed its state, or be back on another fabric with the same LIDs.
    Carrier,
    /// Somebody waits for a repair. All is checked afresh, at once, and each card is written again.
    RepairBegan,
    RepairEnded,
    /// The cards' texts were written to somebody's order, so with `mend` off they are to stay.
    Disown,
    /// `text` is read after the job's end.
    Finished {
        device: DeviceId,
        reply: Reply,
        text: Result<Text, Fault>,
    },
}

enum Hostname {
    Unread,
    Placeholder,
    Real(Host),
    /// A placeholder that comes back leaves the last real name in force.
    Lost(Host),
}

impl Hostname {
    fn host(&self) -> Option<&Host> {
        if let Hostname::Real(host) | Hostname::Lost(host) = self { Some(host) } else { None }
    }
}

pub struct Engine {
    context: Context,
    /// Boxed, since a map that grows at one end leaves half of its slots empty.
    devices: BTreeMap<DeviceId, Box<Device>>,
    hostname: Hostname,
    numbering: Numbering,
    queries: QueryLimit<(DeviceId, PortNumber)>,
    /// What another engine knew of devices that we have yet to see.
    read_only: BTreeSet<DeviceId>,
    own_texts: BTreeMap<DeviceId, Text>,
    /// The inputs of naming have changed. One poll takes in any number of such changes.
    must_replan: bool,
    awaits_host: bool,
    review: NameReview,
}

impl Engine {
    /// It starts from `memory`, so as to want what the daemon wants.
    pub fn new(settings: Settings, duties: Duties, pacing: Pacing, memory: Memory, seed: u64, now: Moment) -> Engine {
        Engine {
            context: Context {
                duties,
                pacing,
                is_hurried: duties.mends && !duties.repeats,
                settings,
                focus: Vec::new(),
                started: now,
                arrived_at: now,
                now,
                random: fastrand::Rng::with_seed(seed),
                counters: Counters::default(),
                notes: Vec::new(),
            },
            devices: BTreeMap::new(),
            hostname: memory.host.map_or(Hostname::Unread, Hostname::Real),
            numbering: memory.numbering,
            queries: QueryLimit::default(),
            // An engine that may write finds that out for itself.
            read_only: if duties.mends { BTreeSet::new() } else { memory.read_only },
            own_texts: memory.own_texts,
            must_replan: false,
            awaits_host: false,
            review: NameReview::default(),
        }
    }

    /// Leaves the ports of all other devices alone, unless `devices` is empty. Names still depend on those.
    pub fn focus_on(&mut self, devices: &[Text]) {
        self.context.focus = devices.to_vec();
    }

    pub fn handle(&mut self, event: Event, now: Moment) {
        let context = &mut self.context;
        context.now = now;
        let devices = self.devices.values_mut();
        match event {
            Event::Seen(identity, text) => self.seen(identity, text),
            Event::Gone(id) => {
                if let Some(device) = self.devices.remove(&id) {
                    context.note(Some(&device.identity.name), None, News::Removed);
                    device.ports().iter().for_each(|port| self.queries.finish(&(id, port.number), now));
                    self.must_replan = true;
                }
            }
            Event::Touched(id, text) => self.touched(id, text),
            Event::Read(id, text) => self.update(id, |device, context| device.read(text, false, context)),
            Event::Host(host) => self.host_read(host),
            Event::Settings(settings) => self.reconfigure(settings),
            Event::Registered => devices.for_each(|device| {
                device.retry_now(true, now);
                device.ports_mut().iter_mut().for_each(|port| port.retry_umad(context));
            }),
            Event::Carrier => devices.for_each(|device| {
                device.poll.hasten(now);
                device.ports_mut().iter_mut().filter_map(Port::check_mut).for_each(|check| check.forget_back_off());
                device.recheck(context);
            }),
            Event::RepairBegan => {
                context.is_hurried = true;
                devices.for_each(|device| device.hurry(context));
            }
            Event::RepairEnded => context.is_hurried = false,
            Event::Disown => devices.for_each(|device| device.writer.own_text = None),
            Event::Finished { device: id, reply, text } => {
                if let Reply::Ask(port, _) = reply {
                    self.queries.finish(&(id, port), now);
                }
                self.update(id, |device, context| device.finished(reply, text, context));
            }
        }
    }

    /// Starts every job that is due.
    pub fn poll(&mut self, now: Moment) -> Vec<Job> {
        self.context.now = now;
        if std::mem::take(&mut self.must_replan) {
            self.replan();
        }
        if self.review.due_at.is_some_and(|at| at <= now) {
            self.review_names();
        }
        let mut jobs = Vec::new();
        for (&id, device) in &mut self.devices {
            while let Some(mut job) = device.start(self.queries.admits_at(), &mut self.context) {
                if let Job::Ask(port, plan) = &mut job {
                    *plan = self.queries.admit((id, port.number), *plan, now);
                }
                jobs.push(job);
            }
        }
        jobs
    }

    /// When to poll again if no event comes first.
    pub fn deadline(&self) -> Option<Moment> {
        if self.must_replan {
            return Some(self.context.now);
        }
        let query_at = self.queries.admits_at();
        let devices = self.devices.values().map(|device| device.deadline(query_at, &self.context));
        earliest(devices.chain([self.review.due_at]))
    }

    /// When the next slow poll reads the ports. Whatever else is done then needs no wake-up of its own.
    pub fn next_slow_poll(&self, now: Moment) -> Option<Moment> {
        Some(self.context.next_beat(now, self.context.settings.poll_interval?))
    }

    pub fn take_notes(&mut self) -> Vec<Note> {
        std::mem::take(&mut self.context.notes)
    }

    pub fn settings(&self) -> &Settings {
        &self.context.settings
    }

    pub fn has_host(&self) -> bool {
        self.hostname.host().is_some()
    }

    /// Whether more time would tell a command nothing new.
    pub fn is_concluded(&self) -> bool {
        !self.must_replan && self.devices.values().all(|device| verdict::is_concluded(device, &self.context))
    }

    /// Evidence expires, so this needs the time.
    pub fn snapshot(&mut self, now: Moment) -> Snapshot {
        self.context.now = now;
        if std::mem::take(&mut self.must_replan) {
            self.replan();
        }
        if self.review.due_at.is_some() {
            self.review_names();
        }
        let mut rows: Vec<Row> =
            self.devices.values().flat_map(|device| verdict::rows(device, &self.context)).collect();
        rows.sort_by(|a, b| (order(&a.device), a.port).cmp(&(order(&b.device), b.port)));
        Snapshot {
            taken_at: now,
            rows,
            counters: self.context.counters,
            warnings: self.review.warnings.clone(),
            lost_hostname: if let Hostname::Lost(host) = &self.hostname { Some(host.clone()) } else { None },
        }
    }

    pub fn memory(&self) -> Memory {
        let mut memory =
            Memory { host: self.hostname.host().cloned(), numbering: self.numbering.clone(), ..Memory::default() };
        for (&id, device) in &self.devices {
            if device.is_read_only() {
                memory.read_only.insert(id);
            }
            if let (Some(text), false) = (&device.writer.own_text, self.context.settings.mend) {
                memory.own_texts.insert(id, text.clone());
            }
        }
        memory
    }

    /// In the order of the rows, and without SMI sub-devices, which are no cards of their own.
    pub fn survey(&self) -> Vec<DevicePorts> {
        let mut devices: Vec<&Device> =
            self.devices.values().map(Box::as_ref).filter(|device| device.access != Access::SubDevice).collect();
        devices.sort_by_key(|device| order(&device.identity.name));
        let survey = |device: &Device| {
            let ports = match (&device.unreadable, &device.ports, device.busy_since()) {
                (Some(failing), ..) => Err(failing.error.clone()),
                _ if device.is_ethernet() => Ok(Vec::new()),
                (_, Ports::Failing { why, .. }, _) => Err(why.clone()),
                (_, Ports::Read(ports), _) => Ok(ports.iter().map(|port| (port.number, port.reading())).collect()),
                (_, Ports::Unread, Some(since)) => Err(Fault::Hung(self.context.now.since(since))),
                (_, Ports::Unread, None) => Err(Fault::Unsettled),
            };
            DevicePorts { identity: device.identity.clone(), adapter: device.adapter(), ports }
        };
        devices.into_iter().map(survey).collect()
    }

    /// Names depend on whether a device has been identified and can be read, so a change in that has them planned again.
    fn update(&mut self, id: DeviceId, change: impl FnOnce(&mut Device, &mut Context)) {
        let Some(device) = self.devices.get_mut(&id) else { return };
        let before = (device.traits.is_some(), device.has_text);
        change(device, &mut self.context);
        self.must_replan |= before != (device.traits.is_some(), device.has_text);
    }

    fn seen(&mut self, identity: Identity, text: Result<Text, Fault>) {
        self.must_replan = true;
        let id = identity.id;
        if let Some(device) = self.devices.get_mut(&id) {
            let from = std::mem::replace(&mut device.identity, identity).name;
            if from != device.identity.name {
                self.context.note(Some(&device.identity.name), None, News::Renamed { from });
            }
            return device.read(text, false, &mut self.context);
        }
        self.context.arrived_at = self.context.now;
        let mut device = Device::new(identity, text, &self.context);
        if self.read_only.remove(&id) {
            device.access = Access::ReadOnly;
        }
        device.writer.own_text = self.own_texts.remove(&id);
        self.devices.insert(id, Box::new(device));
    }

    fn touched(&mut self, id: DeviceId, text: Result<Text, Fault>) {
        self.update(id, |device, context| device.read(text, true, context));
        for device in self.devices.values_mut() {
            if device.smi.as_ref().is_some_and(|smi| smi.identity.id == id) {
                device.written_through_sub_device(&mut self.context);
            }
        }
    }

    fn host_read(&mut self, host: Option<Host>) {
        let before = std::mem::replace(&mut self.hostname, Hostname::Placeholder);
        self.must_replan |= host.is_some() && host.as_ref() != before.host() || matches!(before, Hostname::Unread);
        self.hostname = match (before, host) {
            (Hostname::Real(before), Some(host)) if before == host => Hostname::Real(host),
            (_, Some(host)) => {
                self.context.note(None, None, News::Hostname(host.clone()));
                Hostname::Real(host)
            }
            (Hostname::Real(before), None) => {
                self.context.note(None, None, News::LostHostname(before.clone()));
                Hostname::Lost(before)
            }
            (Hostname::Lost(before), None) => Hostname::Lost(before),
            (Hostname::Unread | Hostname::Placeholder, None) => Hostname::Placeholder,
        };
    }

    fn reconfigure(&mut self, settings: Settings) {
        let context = &mut self.context;
        let is_new_timer = settings.verify != context.settings.verify;
        // A name from a source that is no longer used, or now called a placeholder, is not kept.
        if settings.host != context.settings.host {
            self.hostname = Hostname::Unread;
        } else if self.hostname.host().is_some_and(|host| Host::real(host.full(), &settings.placeholders).is_none()) {
            self.hostname = Hostname::Placeholder;
        }
        context.settings = settings;
        self.review = NameReview::default();
        self.must_replan = true;
        for device in self.devices.values_mut() {
            device.retry_now(false, context.now);
            device.poll.hasten(context.now);
            for check in device.ports_mut().iter_mut().filter_map(Port::check_mut) {
                if is_new_timer && matches!(check.phase, Phase::Resting(_)) {
                    check.rest(context);
                }
            }
        }
    }

    fn replan(&mut self) {
        self.pair_sub_devices();
        self.number();
        let candidates = self.devices.values().map(|device| Candidate {
            identity: &device.identity,
            traits: device.traits.as_ref(),
            number: self.numbering.number_of(device.identity.id),
        });
        let plan = naming::plan(&self.context.settings.rules, self.hostname.host(), &candidates.collect::<Vec<_>>());
        self.review.schedule(plan.is_shortened, self.context.now);
        let awaits_host = matches!(self.hostname, Hostname::Placeholder) && plan.wanted.contains(&Wanted::AwaitingHost);
        if awaits_host && !self.awaits_host {
            self.context.note(None, None, News::AwaitingHost);
        }
        self.awaits_host = awaits_host;
        for (device, wanted) in self.devices.values_mut().zip(plan.wanted) {
            // Its ports have not been watched meanwhile.
            if device.writer.wanted == Wanted::Excluded && wanted != Wanted::Excluded {
                device.recheck(&self.context);
            }
            device.writer.want(wanted);
        }
    }

    fn review_names(&mut self) {
        self.review.run(self.devices.values().map(|device| &device.writer.wanted), &mut self.context);
    }

    fn number(&mut self) {
        let rules = &self.context.settings.rules;
        let formats = rules.numbered_formats();
        if formats.is_empty() {
            return;
        }
        let claimants = self.devices.values().map(|device| {
            let (identity, traits) = (&device.identity, device.traits.as_ref());
            let needs_number = matches!(rules.choose(identity, traits), Choice::Format(format) if format.has_number());
            Claimant { identity, traits, text: device.has_text.then_some(&device.writer.text), needs_number }
        });
        self.numbering.update(claimants.collect(), &formats, self.hostname.host(), self.context.now);
    }

    fn pair_sub_devices(&mut self) {
        let sub_devices = self.devices.values().filter(|device| device.access == Access::SubDevice);
        let sub_devices: Vec<Adapter> = sub_devices.filter_map(|device| device.adapter()).collect();
        for device in self.devices.values_mut().filter(|device| device.access != Access::SubDevice) {
            let smi = sub_devices.iter().find(|smi| smi.identity.parent == device.identity.parent);
            if smi != device.smi.as_ref() {
                device.smi = smi.cloned();
                device.ports_mut().iter_mut().for_each(|port| port.can_trap = true);
            }
        }
    }
}

/// By length first, so that mlx5_2 comes before mlx5_10.
fn order(name: &Text) -> (usize, &Text) {
    (name.as_bytes().len(), name)
}
