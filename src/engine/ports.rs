//! A device's ports as they were last read, and when to read them next.

use std::time::Duration;

use super::context::Context;
use super::port::{LinkState, Port};
use crate::model::{Driver, Moment, PortNumber, PortState, earliest};

/// No event tells of a port going Active, so one that may be about to is polled: (how often, for
/// how long). An SM can take minutes to route a large fabric; most ports that are down stay down.
const WATCH_INIT: (Duration, Duration) = (Duration::from_millis(250), Duration::from_secs(30));
const WATCH_ROUTING: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(600));
const WATCH_DOWN: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(60));
/// A port that is not settled is watched even with the slow poll off.
const WATCH_UNSETTLED: Duration = Duration::from_secs(20);

pub(super) struct Ports {
    /// Empty until they have been read.
    list: Vec<Port>,
    /// `None` while a read is under way, or if none is needed.
    read_due_at: Option<Moment>,
    /// When a port last changed, or something hinted that one would.
    changed_at: Moment,
}

impl Ports {
    pub fn new(now: Moment) -> Ports {
        Ports { list: Vec::new(), read_due_at: Some(now), changed_at: now }
    }

    pub fn as_slice(&self) -> &[Port] {
        &self.list
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Port> {
        self.list.iter_mut()
    }

    pub fn find(&mut self, number: PortNumber) -> Option<&mut Port> {
        self.iter_mut().find(|port| port.number() == number)
    }

    pub fn read_due_at(&self) -> Option<Moment> {
        self.read_due_at
    }

    /// Reads at once, and then often for a while.
    pub fn hasten(&mut self, now: Moment) {
        self.changed_at = now;
        self.read_due_at = earliest([self.read_due_at, Some(now)]);
    }

    pub fn start_read(&mut self) {
        self.read_due_at = None;
    }

    /// Takes in one port's reading, and says whether that is a change.
    pub fn read(&mut self, number: PortNumber, reading: &PortState, driver: Driver, context: &Context) -> bool {
        if self.find(number).is_none() {
            self.list.push(Port::new(number, driver));
        }
        let Some(port) = self.find(number).filter(|port| port.reading() != *reading) else { return false };
        port.enter(reading.clone(), context);
        self.changed_at = context.now;
        true
    }

    pub fn plan_next_read(&mut self, context: &Context) {
        let age = context.now.since(self.changed_at);
        let quick = |(interval, span): (Duration, Duration)| (age < span).then_some(interval);
        let by_port = self.list.iter().map(|port| match port.state() {
            LinkState::Active(_) => None,
            LinkState::Down => quick(WATCH_DOWN),
            LinkState::Init => quick(WATCH_INIT).or(quick(WATCH_ROUTING)).or(Some(WATCH_UNSETTLED)),
            LinkState::Unreadable(_) => quick(WATCH_DOWN).or(Some(WATCH_UNSETTLED)),
        });
        let interval = by_port.chain([context.settings.poll_interval]).flatten().min();
        let next = interval.map(|interval| context.next_beat(context.now, interval));
        self.read_due_at = earliest([self.read_due_at, next]);
    }
}
