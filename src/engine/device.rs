//! One device: the order of its writes, port reads and exchanges.

use std::time::Duration;

use super::Mode;
use super::card::Card;
use super::context::{Context, Level};
use super::job::{Failure, Outcome, PortState, Reply, Task};
use super::noise::Run;
use super::port::{Port, SM_REACTION, Step};
use crate::ids::{Identity, PortNumber};
use crate::naming::{Description, Wanted};
use crate::text::Text;
use crate::time::{Moment, earliest};

/// No event tells of a port going Active, so one that may be about to is polled: (how often, for
/// how long). An SM can take minutes to route a large fabric; most ports that are down stay down.
const WATCH_WAITING: (Duration, Duration) = (Duration::from_millis(250), Duration::from_secs(30));
const WATCH_ROUTING: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(600));
const WATCH_DOWN: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(60));
/// A port that is not settled is watched even with the slow poll off.
const WATCH_UNSETTLED: Duration = Duration::from_secs(20);

pub(super) struct Device {
    pub identity: Identity,
    pub card: Card,
    /// `None` until the first inspection.
    pub ports: Option<Vec<Port>>,
    /// Why the device is never written: it is read-only, or a sub-device.
    pub refusal: Option<Failure>,
    pub inspection_failure: Option<Failure>,
    /// When the running write or inspection began. A card gets one at a time.
    pub busy_since: Option<Moment>,
    busy_writing: bool,
    inspect_at: Option<Moment>,
    /// When a port last changed, or something hinted that one would.
    stirred_at: Moment,
    /// Until then, a trap from the firmware may still be putting the SM right.
    written_until: Moment,
    run: Run,
}

impl Device {
    pub fn new(identity: Identity, text: Text, now: Moment) -> Device {
        Device {
            identity,
            card: Card::new(text),
            ports: None,
            refusal: None,
            inspection_failure: None,
            busy_since: None,
            busy_writing: false,
            inspect_at: Some(now),
            stirred_at: now,
            written_until: now,
            run: Run::default(),
        }
    }

    pub fn ports(&self) -> &[Port] {
        self.ports.as_deref().unwrap_or_default()
    }

    pub fn ports_mut(&mut self) -> &mut [Port] {
        self.ports.as_deref_mut().unwrap_or_default()
    }

    pub fn is_writing(&self) -> bool {
        self.busy_since.is_some() && self.busy_writing
    }

    /// Something hints that the device is ready now, or that its ports have changed.
    pub fn stir(&mut self, now: Moment) {
        self.stirred_at = now;
        self.inspect_at = Some(now);
    }

    /// Tries again at once whatever failed because the device was in mid-change.
    pub fn registered(&mut self, now: Moment) {
        if self.card.failure == Some(Failure::Unsettled) {
            self.card.retry_now();
        }
        if self.inspection_failure.is_some() {
            self.stir(now);
        }
    }

    /// Takes in a fresh reading of the card. `touched` says that someone has written to it.
    pub fn read(&mut self, text: Text, touched: bool, context: &mut Context) {
        if text != self.card.text {
            self.card.changed(text, &self.identity.name, context);
            self.text_changed(context);
        } else if touched {
            self.doubt(context);
        }
    }

    pub fn doubt(&mut self, context: &Context) {
        self.ports_mut().iter_mut().for_each(|port| port.doubt(context));
    }

    fn text_changed(&mut self, context: &mut Context) {
        self.written_until = context.now + SM_REACTION;
        self.ports_mut().iter_mut().for_each(|port| port.restart(context));
    }

    fn next_write(&self, context: &Context) -> Option<(Description, Moment)> {
        let (text, at) = self.card.next_write(context).filter(|_| self.refusal.is_none())?;
        Some((text, at.max(self.run.allowed_at())))
    }

    fn next_inspection(&self) -> Option<Moment> {
        self.inspect_at.filter(|_| self.card.wanted != Wanted::Excluded)
    }

    /// When the port's next step may start, given that a query may from `query_at`.
    fn next_step(&self, port: &Port, query_at: Moment, context: &Context) -> Option<Moment> {
        let (step, at) = port.next.filter(|_| port.running.is_none() && self.refusal.is_none())?;
        // An SM is not asked about, or pointed at, text that is about to be replaced.
        let is_worth_it = match context.mode {
            Mode::Observe => self.card.wanted != Wanted::Excluded,
            _ => self.card.is_right(context) && !self.is_writing() && self.next_write(context).is_none(),
        };
        let gate = match step {
            Step::Ask => query_at,
            Step::Notify if self.is_notifying() => return None,
            Step::Notify => self.run.allowed_at(),
        };
        is_worth_it.then(|| at.max(gate).max(self.written_until))
    }

    fn is_notifying(&self) -> bool {
        self.ports().iter().any(|port| matches!(port.running, Some((Step::Notify, _))))
    }

    pub fn deadline(&self, query_at: Moment, context: &Context) -> Option<Moment> {
        let card = earliest([self.next_write(context).map(|(_, at)| at), self.next_inspection()]);
        let ports = self.ports().iter().map(|port| self.next_step(port, query_at, context));
        earliest(ports.chain([card.filter(|_| self.busy_since.is_none())]))
    }

    /// Starts one thing that is due, if there is any.
    pub fn start(&mut self, query_at: Moment, context: &mut Context) -> Option<Task> {
        let now = context.now;
        let is_due = |at: Option<Moment>| at.is_some_and(|at| at <= now);
        while let Some(index) = self.ports().iter().position(|port| is_due(self.next_step(port, query_at, context))) {
            let (task, rewrite) = self.ports_mut()[index].start(context);
            if rewrite {
                self.card.request_rewrite();
            }
            if task.is_some() {
                return task;
            }
        }
        if self.busy_since.is_some() {
            return None;
        }
        let task = match self.next_write(context) {
            Some((text, at)) if at <= now => Task::Write(text),
            _ if is_due(self.next_inspection()) => {
                self.inspect_at = None;
                Task::Inspect
            }
            _ => return None,
        };
        self.busy_since = Some(now);
        self.busy_writing = task != Task::Inspect;
        Some(task)
    }

    pub fn finished(&mut self, task: Task, outcome: Outcome, context: &mut Context) {
        if let Err(refusal @ (Failure::ReadOnly | Failure::SubDevice)) = &outcome {
            self.busy_since = None;
            if self.refusal.replace(refusal.clone()).is_none() {
                context.note(Level::Info, Some(&self.identity.name), None, format!("left alone: {refusal}"));
            }
            return;
        }
        if outcome == Err(Failure::LinkChanged) {
            self.stir(context.now);
        }
        match task {
            Task::Write(text) => self.write_finished(&text, outcome, context),
            Task::Inspect => self.inspection_finished(outcome, context),
            Task::Ask { port, .. } | Task::Trap { port, .. } => self.exchange_finished(port, outcome, context),
        }
    }

    fn write_finished(&mut self, text: &Description, outcome: Outcome, context: &mut Context) {
        let started = self.busy_since.take().unwrap_or(context.now);
        if outcome != Err(Failure::Unsettled) {
            self.run.record(started, context.now);
        }
        let name = &self.identity.name;
        match outcome {
            Ok(_) => {
                let is_new = !text.matches(&self.card.text);
                self.card.written(text, started, name, context);
                self.written_until = context.now + SM_REACTION;
                if is_new {
                    self.text_changed(context);
                }
                // The ports can wait for the SM to react, and for other new devices to be written.
                self.inspect_at = self.inspect_at.map(|at| at.max(context.next_beat(WATCH_WAITING.0)));
            }
            Err(failure) => self.card.write_failed(failure, started, name, context),
        }
    }

    fn exchange_finished(&mut self, number: PortNumber, outcome: Outcome, context: &mut Context) {
        let Some(port) = self.ports.iter_mut().flatten().find(|port| port.number == number) else {
            return;
        };
        match port.running {
            Some((Step::Ask, _)) => port.ask_finished(outcome, &self.card.text, &self.identity.name, context),
            Some((Step::Notify, started)) => {
                if outcome.is_ok() {
                    self.run.record(started, context.now);
                }
                if port.trap_finished(&outcome, &self.identity.name, context) {
                    self.card.request_rewrite();
                }
            }
            None => {}
        }
    }

    fn inspection_finished(&mut self, outcome: Outcome, context: &mut Context) {
        self.busy_since = None;
        match outcome {
            Ok(Reply::Ports(states)) => {
                self.inspection_failure = None;
                self.ports.get_or_insert_with(|| Vec::with_capacity(states.len()));
                states.into_iter().for_each(|(number, state)| self.port_read(number, state, context));
            }
            outcome => {
                let failure = outcome.err().unwrap_or(Failure::Unsettled);
                if self.inspection_failure.is_none() {
                    self.stirred_at = context.now;
                }
                if failure != Failure::Unsettled && self.inspection_failure.as_ref() != Some(&failure) {
                    context.note(Level::Warning, Some(&self.identity.name), None, failure.to_string());
                }
                self.inspection_failure = Some(failure);
            }
        }
        let next_poll = self.poll_interval(context).map(|interval| context.next_beat(interval));
        self.inspect_at = earliest([self.inspect_at, next_poll]);
    }

    fn port_read(&mut self, number: PortNumber, state: PortState, context: &mut Context) {
        let ports = self.ports.get_or_insert_default();
        let known = ports.iter_mut().find(|port| port.number == number);
        let news = match (&state, &known) {
            (_, Some(port)) if port.state == state => return,
            (PortState::Ethernet, _) | (PortState::Down, None) => None,
            (PortState::Down, _) => Some((Level::Info, "down".to_owned())),
            (PortState::Waiting, _) => Some((Level::Info, "link up, waiting for an SM".to_owned())),
            (PortState::Active(link), _) => {
                Some((Level::Info, format!("Active, LID {}, SM at LID {}", link.lid, link.sm_lid)))
            }
            (PortState::Unreadable(failure), _) => Some((Level::Warning, failure.to_string())),
        };
        if let Some((level, message)) = news {
            context.note(level, Some(&self.identity.name), Some(number), message);
        }
        self.stirred_at = context.now;
        match known {
            Some(port) => {
                port.state = state;
                port.restart(context);
            }
            None => ports.push(Port::new(number, state, context)),
        }
    }

    fn poll_interval(&self, context: &Context) -> Option<Duration> {
        if self.refusal.is_some() {
            return None;
        }
        let age = context.now.since(self.stirred_at);
        let quick = |(interval, span): (Duration, Duration)| (age < span).then_some(interval);
        let failing = quick(WATCH_DOWN).or(Some(WATCH_UNSETTLED));
        let by_port = self.ports().iter().map(|port| match port.state {
            PortState::Ethernet | PortState::Active(_) => None,
            PortState::Down => quick(WATCH_DOWN),
            PortState::Waiting => quick(WATCH_WAITING).or(quick(WATCH_ROUTING)).or(Some(WATCH_UNSETTLED)),
            PortState::Unreadable(_) => failing,
        });
        let by_device = [context.settings.poll_interval, self.inspection_failure.as_ref().and(failing)];
        by_port.chain(by_device).flatten().min()
    }
}
