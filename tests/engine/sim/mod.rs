//! Hosts that run the product's engine, their cards and their fabrics, on virtual time.

mod card;
pub mod fleet;
mod sm;

use std::collections::BTreeMap;
use std::time::Duration;

use nodedescd::config::Settings;
use nodedescd::engine::{Engine, Event, Failure, Job, Mode, Note, Outcome, Pacing, PortState, Reply, SA_TIMEOUT, Task};
use nodedescd::ids::{DeviceId, Guid, Identity, Lid};
use nodedescd::naming;
use nodedescd::text::Text;
use nodedescd::time::Moment;

use self::card::use_up;
pub use self::card::{Cable, Card, FACTORY_NAME, Port};
pub use self::sm::Sm;

const CALL_TIME: Duration = Duration::from_millis(1);

pub struct Host {
    pub engine: Engine,
    pub notes: Vec<Note>,
    pub wakeups: u32,
    pub queries_under_way: usize,
    pub most_queries_under_way: usize,
    alarm: Option<Moment>,
}

enum Happening {
    Alarm { host: usize },
    Perform { host: usize, job: Job },
    Answer { host: usize, job: Job, fabric: usize, asked_at: Moment },
    Finish { host: usize, job: Job, outcome: Outcome },
    SmReads { fabric: usize, card: usize },
}

pub struct World {
    pub now: Moment,
    pub hosts: Vec<Host>,
    /// A card's index is also its GUID.
    pub cards: Vec<Card>,
    pub fabrics: Vec<Sm>,
    owners: Vec<usize>,
    agenda: BTreeMap<(Moment, u64), Happening>,
    serial: u64,
    random: fastrand::Rng,
}

impl World {
    pub fn new(fabrics: usize, seed: u64) -> World {
        World {
            now: Moment(Duration::from_secs(100)),
            hosts: Vec::new(),
            cards: Vec::new(),
            fabrics: (0..fabrics).map(|_| Sm::new()).collect(),
            owners: Vec::new(),
            agenda: BTreeMap::new(),
            serial: 0,
            random: fastrand::Rng::with_seed(seed),
        }
    }

    pub fn add_host(&mut self, name: &str, settings: Settings, mode: Mode, pacing: Pacing) -> usize {
        let engine = Engine::new(settings, mode, pacing, self.random.u64(..), self.now);
        let notes = Vec::new();
        self.hosts.push(Host {
            engine,
            notes,
            wakeups: 0,
            queries_under_way: 0,
            most_queries_under_way: 0,
            alarm: None,
        });
        self.set_hostname(self.hosts.len() - 1, name);
        self.hosts.len() - 1
    }

    /// A card with no driver yet, whose factory name its SMs have read.
    pub fn add_card(&mut self, host: usize, name: &str, cables: &[Cable]) -> usize {
        let card = self.cards.len();
        let lid = |port| Lid((2 + card + port * 100) as u32);
        self.owners.push(host);
        self.cards.push(Card {
            identity: Identity { id: DeviceId(0), name: Text::new(name), guid: Guid(card as u64), pci_address: None },
            is_attached: false,
            text: Text::new(FACTORY_NAME),
            ports: (0..cables.len()).map(|port| Port::new(Cable::None, lid(port))).collect(),
            firmware_traps: true,
            write_failure: None,
            failing_writes: 0,
            hang: Duration::ZERO,
            writes: Vec::new(),
            inspections: 0,
        });
        cables.iter().enumerate().for_each(|(port, &cable)| self.plug(card, port, cable));
        card
    }

    /// An SM reads the name only of a node that it does not know.
    pub fn plug(&mut self, card: usize, port: usize, cable: Cable) {
        let card = &mut self.cards[card];
        card.ports[port].cable = cable;
        if let Cable::Init(fabric) | Cable::Active(fabric) = cable {
            self.fabrics[fabric].names.entry(card.identity.guid).or_insert_with(|| card.text.clone());
        }
    }

    pub fn attach(&mut self, card: usize) {
        self.serial += 1;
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
        if let Card { identity, text, is_attached: true, .. } = &self.cards[card] {
            self.tell(self.owners[card], Event::Seen(identity.clone(), text.clone()));
            self.tell(self.owners[card], Event::Registered);
        }
    }

    pub fn set_hostname(&mut self, host: usize, name: &str) {
        self.tell(host, Event::Host(naming::Host::real(name, &[])));
    }

    /// A write that inotify reports, by us or by a rival.
    pub fn write(&mut self, card: usize, text: &str) {
        self.write_unseen(card, text);
        self.tell(self.owners[card], Event::Touched(self.cards[card].identity.id, Text::new(text)));
    }

    pub fn write_unseen(&mut self, card: usize, text: &str) {
        self.cards[card].text = Text::new(text);
        if self.cards[card].firmware_traps {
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

    /// The engine acts on it when time next runs.
    pub fn tell(&mut self, host: usize, event: Event) {
        self.hosts[host].engine.handle(event, self.now);
        self.set_alarm(host, Some(self.now));
    }

    pub fn run(&mut self, duration: Duration) {
        let end = self.now + duration;
        while let Some(next) = self.agenda.first_entry().filter(|next| next.key().0 <= end) {
            self.now = next.key().0;
            let happening = next.remove();
            self.happen(happening);
        }
        self.now = end;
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
            Happening::Perform { host, job } => self.perform(host, job),
            Happening::Answer { host, job, fabric, asked_at } => {
                let text = self.fabrics[fabric].names[&job.device.guid].clone();
                self.finish(host, job, Ok(Reply::Record { text, round_trip: self.now.since(asked_at) }));
            }
            Happening::Finish { host, job, outcome } => self.finish(host, job, outcome),
            Happening::SmReads { fabric, card } => {
                self.fabrics[fabric].names.insert(Guid(card as u64), self.cards[card].text.clone());
            }
        }
    }

    fn wake(&mut self, index: usize) {
        let host = &mut self.hosts[index];
        let jobs = host.engine.poll(self.now);
        host.alarm = None;
        host.wakeups += 1;
        host.notes.extend(host.engine.take_notes());
        host.queries_under_way += jobs.iter().filter(|job| matches!(job.task, Task::Ask { .. })).count();
        host.most_queries_under_way = host.most_queries_under_way.max(host.queries_under_way);
        let deadline = host.engine.deadline();
        assert!(deadline.is_none_or(|deadline| deadline > self.now), "the engine would spin");
        self.set_alarm(index, deadline);
        for job in jobs {
            let at = self.now + CALL_TIME + self.cards[job.device.guid.0 as usize].hang;
            self.plan(at, Happening::Perform { host: index, job });
        }
    }

    fn finish(&mut self, host: usize, job: Job, outcome: Outcome) {
        self.hosts[host].queries_under_way -= usize::from(matches!(job.task, Task::Ask { .. }));
        let card = &self.cards[job.device.guid.0 as usize];
        let card = (card.is_attached && card.identity.id == job.device.id).then(|| card.text.clone());
        self.tell(host, Event::Finished { job, outcome, card });
    }

    fn perform(&mut self, host: usize, job: Job) {
        let index = job.device.guid.0 as usize;
        let card = &mut self.cards[index];
        let outcome = match &job.task {
            _ if !card.is_attached || card.identity != job.device => Err(Failure::Unsettled),
            Task::Write(text) => {
                card.writes.push(self.now);
                let passing = use_up(&mut card.failing_writes).then(|| Failure::System("I/O error".to_owned()));
                let outcome = passing.or(card.write_failure.clone()).map_or(Ok(Reply::Written), Err);
                outcome.inspect(|_| self.write(index, text.as_str()))
            }
            Task::Inspect => {
                card.inspections += 1;
                Ok(Reply::Ports((1..).zip(card.ports.iter().map(|port| port.state(&self.fabrics))).collect()))
            }
            &Task::Ask { port, link, .. } | &Task::Trap { port, link }
                if card.ports[port as usize - 1].state(&self.fabrics) != PortState::Active(link) =>
            {
                Err(Failure::LinkChanged)
            }
            &Task::Ask { port, tolerance: Some(tolerance), .. } => {
                return self.probe(host, job, port as usize - 1, tolerance);
            }
            &Task::Ask { port, diagnose, .. } => return self.ask(host, job, port as usize - 1, diagnose),
            &Task::Trap { port, .. } => {
                let port = port as usize - 1;
                card.ports[port].traps.push(self.now);
                let outcome = card.ports[port].has_qp0.then_some(Reply::Trapped).ok_or(Failure::CannotTrap);
                outcome.inspect(|_| self.send_trap(index, port))
            }
        };
        self.finish(host, job, outcome);
    }

    fn probe(&mut self, host: usize, mut job: Job, port: usize, limit: Duration) {
        let cable = self.cards[job.device.guid.0 as usize].ports[port].cable;
        let Cable::Active(fabric) = cable else { unreachable!("the link was checked") };
        let failure = |failure, job| Happening::Finish { host, job, outcome: Err(failure) };
        match self.fabrics[fabric].probe(self.now).filter(|&ready| ready <= self.now + SA_TIMEOUT) {
            None => self.plan(self.now + SA_TIMEOUT, failure(Failure::Silent, job)),
            Some(ready) if ready > self.now + limit => self.plan(ready, failure(Failure::Crowded, job)),
            Some(ready) => {
                // What is left of the job is the query itself.
                if let Task::Ask { tolerance, .. } = &mut job.task {
                    *tolerance = None;
                }
                self.plan(ready, Happening::Perform { host, job });
            }
        }
    }

    fn ask(&mut self, host: usize, job: Job, port: usize, diagnose: bool) {
        let port = &mut self.cards[job.device.guid.0 as usize].ports[port];
        let Cable::Active(fabric) = port.cable else { unreachable!("the link was checked") };
        port.queries.push(self.now);
        let sm = &mut self.fabrics[fabric];
        let (delay, failure) = match sm.refusal.clone() {
            _ if use_up(&mut port.lose_queries) => {
                (SA_TIMEOUT, if diagnose { Failure::Ignored } else { Failure::Silent })
            }
            Some(Failure::Ignored) if diagnose => (SA_TIMEOUT, Failure::Ignored),
            Some(Failure::Ignored | Failure::Silent) => (SA_TIMEOUT * (1 + u32::from(diagnose)), Failure::Silent),
            Some(refusal) => (CALL_TIME, refusal),
            None => match sm.query(self.now).filter(|&ready| ready <= self.now + SA_TIMEOUT) {
                Some(ready) => return self.plan(ready, Happening::Answer { host, job, fabric, asked_at: self.now }),
                None => (SA_TIMEOUT * (1 + u32::from(diagnose)), Failure::Silent),
            },
        };
        self.plan(self.now + delay, Happening::Finish { host, job, outcome: Err(failure) });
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
