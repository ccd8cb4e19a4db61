//! Hosts that run the product's engine, their cards and their fabrics, on virtual time.

mod card;
pub mod fleet;
mod jobs;
mod sm;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use nodedescd::config::Settings;
use nodedescd::engine::{Engine, Event, Inquiry, LogEntry, Memory, Mode, Row};
use nodedescd::model::{DeviceId, Fault, Guid, Job, Lid, Moment, Reply, SaError, Text};
use nodedescd::naming;

use self::card::use_up;
pub use self::card::{Cable, Card, FACTORY_NAME, Port, Traps};
pub use self::sm::Sm;

const CALL_TIME: Duration = Duration::from_millis(1);

pub struct Host {
    pub engine: Engine,
    pub log: Vec<LogEntry>,
    pub writes_under_way: BTreeSet<DeviceId>,
    pub queries_under_way: usize,
    pub most_queries_under_way: usize,
    /// All that the engine has been told, if a test has asked for that by setting this.
    pub told: Option<Vec<(Moment, Event)>>,
    alarm: Option<Moment>,
}

enum Happening {
    Alarm {
        host: usize,
    },
    Perform(Job),
    /// The reply to one request of an inquiry has come, or its time is up.
    SaReply {
        job: Job,
        inquiry: Inquiry,
        fabric: usize,
        result: Result<Duration, SaError>,
    },
    SmReads {
        fabric: usize,
        card: usize,
    },
}

pub struct World {
    pub now: Moment,
    pub hosts: Vec<Host>,
    /// A card's index is also its GUID.
    pub cards: Vec<Card>,
    pub fabrics: Vec<Sm>,
    owners: Vec<usize>,
    /// The card of each device that there has been.
    devices: HashMap<DeviceId, usize>,
    agenda: BTreeMap<(Moment, u64), Happening>,
    serial: u64,
    random: fastrand::Rng,
}

impl World {
    /// Its hosts have been up for a while.
    pub fn new(fabrics: usize, seed: u64) -> World {
        World {
            now: Moment(Duration::from_secs(1000)),
            hosts: Vec::new(),
            cards: Vec::new(),
            fabrics: (0..fabrics).map(|_| Sm::new()).collect(),
            owners: Vec::new(),
            devices: HashMap::new(),
            agenda: BTreeMap::new(),
            serial: 0,
            random: fastrand::Rng::with_seed(seed),
        }
    }

    pub fn add_host(&mut self, name: &str, settings: Settings, mode: Mode) -> usize {
        let engine = Engine::new(settings, mode, Memory::default(), self.random.u64(..), self.now);
        self.hosts.push(Host {
            engine,
            log: Vec::new(),
            writes_under_way: BTreeSet::new(),
            queries_under_way: 0,
            most_queries_under_way: 0,
            told: None,
            alarm: None,
        });
        self.set_hostname(self.hosts.len() - 1, name);
        self.hosts.len() - 1
    }

    /// A new process takes the place of the host's engine, and finds its devices.
    pub fn restart(&mut self, host: usize, name: &str, settings: Settings, mode: Mode, memory: Memory) {
        self.hosts[host].engine = Engine::new(settings, mode, memory, self.random.u64(..), self.now);
        self.set_hostname(host, name);
        (0..self.cards.len())
            .filter(|&card| self.owners[card] == host)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|card| self.announce(card));
    }

    /// A card with no driver yet, whose factory name its SMs have read.
    pub fn add_card(&mut self, host: usize, name: &str, cables: &[Cable]) -> usize {
        let card = self.cards.len();
        let ports = (0..cables.len()).map(|port| Port::new(Lid((2 + card + port * 100) as u32)));
        self.owners.push(host);
        self.cards.push(Card::new(card, name, ports.collect()));
        cables.iter().enumerate().for_each(|(port, &cable)| self.plug(card, port, cable));
        card
    }

    pub fn add_smi_device(&mut self, parent: usize, name: &str) -> usize {
        let smi = self.add_card(self.owners[parent], name, &[Cable::None]);
        self.cards[smi].identity.parent = self.cards[parent].identity.parent.clone();
        (self.cards[smi].identity.shares_parent, self.cards[smi].smi_of) = (true, Some(parent));
        smi
    }

    /// An SM reads the name only of a node that it does not know.
    pub fn plug(&mut self, card: usize, port: usize, cable: Cable) {
        let card = &mut self.cards[card];
        card.ports[port].cable = cable;
        if let Cable::Init(fabric) | Cable::Active(fabric) = cable {
            self.fabrics[fabric].names.entry(card.guid).or_insert_with(|| card.firmware.clone());
        }
    }

    pub fn attach(&mut self, card: usize) {
        self.serial += 1;
        self.devices.insert(DeviceId(self.serial), card);
        self.cards[card].identity.id = DeviceId(self.serial);
        self.cards[card].is_attached = true;
        self.announce(card);
    }

    pub fn detach(&mut self, card: usize) {
        self.cards[card].is_attached = false;
        self.tell(self.owners[card], Event::Gone(self.cards[card].identity.id));
    }

    pub fn rename(&mut self, card: usize, name: &str) {
        self.cards[card].identity.name = Text::new(name);
        self.announce(card);
    }

    fn announce(&mut self, card: usize) {
        if self.cards[card].is_attached {
            let text = self.cards[card].read_text();
            self.tell(self.owners[card], Event::Seen(self.cards[card].identity.clone(), text));
            self.tell(self.owners[card], Event::Registered);
        }
    }

    pub fn set_hostname(&mut self, host: usize, name: &str) {
        self.tell(host, Event::Hostname(naming::Hostname::real(name, &[])));
    }

    pub fn change_carrier(&mut self, card: usize, port: usize) {
        self.tell(self.owners[card], Event::Carrier(self.cards[card].identity.id, port as u32 + 1));
    }

    /// Of each of the host's ports.
    pub fn change_carriers(&mut self, host: usize) {
        let cards = self.cards.iter().zip(&self.owners).filter(|&(_, &owner)| owner == host);
        let ports: Vec<_> =
            cards.flat_map(|(card, _)| (1..=card.ports.len() as u32).map(|port| (card.identity.id, port))).collect();
        ports.into_iter().for_each(|(device, port)| self.tell(host, Event::Carrier(device, port)));
    }

    /// A write that inotify reports, by us or by a rival.
    pub fn write(&mut self, card: usize, text: impl AsRef<[u8]>) {
        self.write_unseen(card, text);
        let text = self.cards[card].read_text();
        self.tell(self.owners[card], Event::Touched(self.cards[card].identity.id, text));
    }

    pub fn write_unseen(&mut self, card: usize, text: impl AsRef<[u8]>) {
        self.cards[card].text = Text::new(&text);
        let card = self.cards[card].smi_of.unwrap_or(card);
        let before = std::mem::replace(&mut self.cards[card].firmware, Text::new(text));
        let is_change = before != self.cards[card].firmware;
        if self.cards[card].traps == Traps::OnEachWrite || self.cards[card].traps == Traps::OnChange && is_change {
            (0..self.cards[card].ports.len()).for_each(|port| self.send_trap(card, port));
        }
    }

    /// A standby takes over, at another LID, with the names that it read when it started.
    pub fn fail_over(&mut self, fabric: usize) {
        let sm = &mut self.fabrics[fabric];
        sm.lid += 1000;
        sm.names.values_mut().for_each(|name| *name = Text::new(FACTORY_NAME));
    }

    pub fn sm_name(&self, fabric: usize, card: usize) -> String {
        self.fabrics[fabric].names[&Guid(card as u64)].to_string()
    }

    pub fn rows(&self, host: usize) -> Vec<Row> {
        self.hosts[host].engine.snapshot(self.now).rows
    }

    /// The engine acts on it when time next runs.
    pub fn tell(&mut self, host: usize, event: Event) {
        if let Some(told) = &mut self.hosts[host].told {
            told.push((self.now, event.clone()));
        }
        self.hosts[host].engine.handle(event, self.now);
        self.set_alarm(host, Some(self.now));
    }

    pub fn run(&mut self, duration: Duration) {
        self.run_watched(duration, |_| {});
    }

    /// Calls `watch` just before and just after everything that happens, and at the end.
    pub fn run_watched(&mut self, duration: Duration, mut watch: impl FnMut(&mut World)) {
        let end = self.now + duration;
        while let Some(next) = self.agenda.first_entry().filter(|next| next.key().0 <= end) {
            self.now = next.key().0;
            let happening = next.remove();
            watch(self);
            self.happen(happening);
            watch(self);
        }
        self.now = end;
        watch(self);
    }

    fn plan(&mut self, at: Moment, happening: Happening) {
        self.serial += 1;
        self.agenda.insert((at, self.serial), happening);
    }

    fn set_alarm(&mut self, host: usize, at: Option<Moment>) {
        if let (Some(at), true) = (at, std::mem::replace(&mut self.hosts[host].alarm, at) != at) {
            self.plan(at, Happening::Alarm { host });
        }
    }

    fn happen(&mut self, happening: Happening) {
        match happening {
            Happening::Alarm { host } if self.hosts[host].alarm == Some(self.now) => self.wake(host),
            Happening::Alarm { .. } => {}
            Happening::Perform(job) => self.perform(job),
            Happening::SaReply { job, inquiry, fabric, result } => self.sa_replied(job, inquiry, fabric, result),
            Happening::SmReads { fabric, card } => {
                self.fabrics[fabric].names.insert(Guid(card as u64), self.cards[card].firmware.clone());
            }
        }
    }

    fn wake(&mut self, index: usize) {
        let host = &mut self.hosts[index];
        let jobs = host.engine.poll(self.now);
        host.alarm = None;
        host.log.extend(host.engine.take_log());
        host.writes_under_way
            .extend(jobs.iter().filter(|job| matches!(job, Job::Write(..))).map(|job| job.device().id));
        host.queries_under_way += jobs.iter().filter(|job| matches!(job, Job::Ask(..))).count();
        host.most_queries_under_way = host.most_queries_under_way.max(host.queries_under_way);
        let deadline = host.engine.deadline();
        assert!(deadline.is_none_or(|deadline| deadline > self.now), "the engine would spin");
        self.set_alarm(index, deadline);
        for job in jobs {
            let card = &self.cards[self.card_of(&job)];
            let hang = match job {
                Job::Identify(_) => card.netlink_hang,
                Job::Write(..) => card.hang,
                // Each begins by reading the port.
                Job::ReadPorts(_) | Job::Ask(..) | Job::Trap(..) => card.netlink_hang + card.hang,
            };
            self.plan(self.now + CALL_TIME + hang, Happening::Perform(job));
        }
    }

    fn card_of(&self, job: &Job) -> usize {
        self.devices[&job.device().id]
    }

    fn finish(&mut self, job: &Job, reply: Reply) {
        let (index, device) = (self.card_of(job), job.device().id);
        let (host, card) = (self.owners[index], &mut self.cards[index]);
        if let Job::Write(..) = job {
            self.hosts[host].writes_under_way.remove(&device);
        }
        self.hosts[host].queries_under_way -= usize::from(matches!(job, Job::Ask(..)));
        let text =
            if card.is_attached && card.identity.id == device { card.read_text() } else { Err(Fault::Unsettled) };
        self.tell(host, Event::Finished { device, reply, text });
    }

    fn send_trap(&mut self, card: usize, port: usize) {
        let port = &mut self.cards[card].ports[port];
        let Cable::Active(fabric) = port.cable else { return };
        let sm = &mut self.fabrics[fabric];
        if use_up(&mut port.lose_traps) || self.random.f64() < sm.trap_loss {
            return;
        }
        if let Some(at) = sm.trap(port.lid, self.now) {
            self.plan(at, Happening::SmReads { fabric, card });
        }
    }
}
