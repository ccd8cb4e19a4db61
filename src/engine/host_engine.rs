//! The engine of one host: its devices, its name, and the limit on its queries.

use super::context::{Context, Mode};
use super::device::Device;
use super::log::{LogEntry, LogMessage};
use super::names::{Devices, Memory, Names};
use super::pacing::Pacing;
use super::query_limit::QueryLimit;
use super::snapshot::{Row, Snapshot};
use super::{schedule, verdict};
use crate::config::Settings;
use crate::model::{Adapter, DeviceId, Fault, Identity, Job, Moment, PortNumber, Properties, Reply, Text, earliest};
use crate::naming::Hostname;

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
    Hostname(Option<Hostname>),
    Settings(Settings),
    /// The kernel has finished adding or renaming some device, or its umad device.
    Registered,
    /// The carrier of the port's IPoIB interface has changed. It may be back on another fabric with the same LIDs.
    Carrier(DeviceId, PortNumber),
    /// The daemon is in [`Mode::Once`] until the repair ends. All is checked afresh, at once, and each card is written again.
    RepairBegan,
    RepairEnded,
    /// `text` is read after the job's end.
    Finished {
        device: DeviceId,
        reply: Reply,
        text: Result<Text, Fault>,
    },
}

pub struct Engine {
    context: Context,
    devices: Devices,
    names: Names,
    queries: QueryLimit<(DeviceId, PortNumber)>,
    /// The inputs of naming have changed. One poll takes in any number of such changes.
    must_replan: bool,
}

impl Engine {
    /// It starts from `memory`, so as to want what the daemon wants.
    pub fn new(settings: Settings, mode: Mode, memory: Memory, seed: u64, now: Moment) -> Engine {
        Engine {
            context: Context::new(settings, mode, seed, now),
            devices: Devices::new(),
            names: Names::new(memory, mode.writes()),
            queries: QueryLimit::default(),
            must_replan: false,
        }
    }

    /// For simulations that compare the daemon's pacing with others.
    pub fn set_daemon_pacing(&mut self, pacing: Pacing) {
        self.context.daemon_pacing = pacing;
    }

    /// Leaves the ports of all other devices alone. Their names are still planned.
    pub fn focus_on(&mut self, devices: &[Text]) {
        self.context.focus = Some(devices.to_vec());
    }

    pub fn handle(&mut self, event: Event, now: Moment) {
        let context = &mut self.context;
        context.now = now;
        let devices = self.devices.values_mut();
        match event {
            Event::Seen(identity, text) => self.seen(identity, text),
            Event::Gone(id) => {
                if let Some(device) = self.devices.remove(&id) {
                    context.log(Some(&device.identity.name), None, LogMessage::Removed);
                    device.ports().iter().for_each(|port| self.queries.finish(&(id, port.number()), now));
                    self.names.remember(&device);
                    self.must_replan = true;
                }
            }
            Event::Touched(id, text) => self.touched(id, text),
            Event::Read(id, text) => self.update(id, |device, context| device.read(text, false, context)),
            Event::Hostname(host) => self.must_replan |= self.names.hostname_read(host, context),
            Event::Settings(settings) => self.reconfigure(settings),
            Event::Registered => devices.for_each(|device| device.registered(context)),
            Event::Carrier(id, number) => self.update(id, |device, context| device.carrier_changed(number, context)),
            Event::RepairBegan => {
                context.mode = Mode::Once;
                devices.for_each(|device| device.start_over(context));
            }
            Event::RepairEnded => {
                context.mode = Mode::Daemon;
                devices.for_each(|device| device.restart_slow_timers(context));
            }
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
            self.pair_sub_devices();
            self.names.plan(&mut self.devices, &mut self.context);
        }
        let mut jobs = Vec::new();
        for (&id, device) in &mut self.devices {
            while let Some(mut job) = schedule::start(device, self.queries.admits_at(), &mut self.context) {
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
        let devices = self.devices.values().map(|device| schedule::deadline(device, query_at, &self.context));
        earliest(devices)
    }

    /// When the next slow poll reads the ports. Whatever else is done then needs no wake-up of its own.
    pub fn next_slow_poll(&self, now: Moment) -> Option<Moment> {
        Some(self.context.next_beat(now, self.context.settings.poll_interval?))
    }

    pub fn take_log(&mut self) -> Vec<LogEntry> {
        std::mem::take(&mut self.context.log)
    }

    pub fn settings(&self) -> &Settings {
        &self.context.settings
    }

    /// `None` until the device has been identified.
    pub fn properties(&self, id: DeviceId) -> Option<&Properties> {
        self.devices.get(&id)?.properties.as_ref()
    }

    pub fn has_host(&self) -> bool {
        self.names.has_host()
    }

    /// Whether more time would tell a command nothing new.
    pub fn is_concluded(&self) -> bool {
        !self.must_replan && self.devices.values().all(|device| verdict::is_concluded(device, &self.context))
    }

    /// The wanted names are those of the last poll. Evidence expires, so this needs the time.
    pub fn snapshot(&self, now: Moment) -> Snapshot {
        let mut rows: Vec<Row> =
            self.devices.values().flat_map(|device| verdict::rows(device, &self.context, now)).collect();
        rows.sort_by(|a, b| (a.device.natural_order(), a.port).cmp(&(b.device.natural_order(), b.port)));
        Snapshot {
            taken_at: now,
            rows,
            counters: self.context.counters,
            warnings: self.names.warnings().clone(),
            lost_hostname: self.names.lost_hostname().cloned(),
        }
    }

    pub fn memory(&self) -> Memory {
        self.names.memory(&self.devices)
    }

    /// Names depend on whether a device has been identified and can be read, and on what others write to it.
    fn update(&mut self, id: DeviceId, change: impl FnOnce(&mut Device, &mut Context)) {
        let Some(device) = self.devices.get_mut(&id) else { return };
        let before = (device.properties.is_some(), device.text().is_some());
        change(device, &mut self.context);
        self.must_replan |=
            before != (device.properties.is_some(), device.text().is_some()) || device.writer.has_other_write();
    }

    fn seen(&mut self, identity: Identity, text: Result<Text, Fault>) {
        self.must_replan = true;
        let id = identity.id;
        if let Some(device) = self.devices.get_mut(&id) {
            let from = std::mem::replace(&mut device.identity, identity).name;
            if from != device.identity.name {
                self.context.log(Some(&device.identity.name), None, LogMessage::Renamed { from });
            }
            return device.read(text, false, &mut self.context);
        }
        let mut device = Device::new(identity, text, &self.context);
        self.names.recall(&mut device);
        self.devices.insert(id, Box::new(device));
    }

    fn touched(&mut self, id: DeviceId, text: Result<Text, Fault>) {
        self.update(id, |device, context| device.read(text, true, context));
        self.devices.values_mut().for_each(|device| device.other_device_touched(id, &mut self.context));
    }

    fn reconfigure(&mut self, settings: Settings) {
        let context = &mut self.context;
        let is_new_timer = settings.verify != context.settings.verify;
        self.names.reconfigure(&context.settings, &settings);
        context.settings = settings;
        self.must_replan = true;
        for device in self.devices.values_mut() {
            device.refresh(context.now);
            if is_new_timer {
                device.restart_slow_timers(context);
            }
        }
    }

    fn pair_sub_devices(&mut self) {
        let sub_devices = self.devices.values().filter(|device| device.is_sub_device());
        let sub_devices: Vec<Adapter> = sub_devices.filter_map(|device| device.adapter()).collect();
        for device in self.devices.values_mut().filter(|device| !device.is_sub_device()) {
            device.set_smi(sub_devices.iter().find(|smi| smi.identity.parent == device.identity.parent));
        }
    }
}
