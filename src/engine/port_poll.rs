//! A device's ports as they were last read, and when to read them next.

use std::time::Duration;

use super::context::Context;
use super::port::{Port, State};
use crate::model::{Fault, Moment, PortNumber, earliest};

/// No event tells of a port going Active, so one that may be about to is polled: (how often, for
/// how long). An SM can take minutes to route a large fabric; most ports that are down stay down.
const WATCH_INIT: (Duration, Duration) = (Duration::from_millis(250), Duration::from_secs(30));
const WATCH_ROUTING: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(600));
const WATCH_DOWN: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(60));
/// A port that is not settled is watched even with the slow poll off.
const WATCH_UNSETTLED: Duration = Duration::from_secs(20);

pub(super) enum Ports {
    Unread,
    Read(Vec<Port>),
    Failing { last: Vec<Port>, why: Fault },
}

impl Ports {
    pub fn as_slice(&self) -> &[Port] {
        match self {
            Ports::Unread => &[],
            Ports::Read(ports) | Ports::Failing { last: ports, .. } => ports,
        }
    }

    pub fn as_mut_slice(&mut self) -> &mut [Port] {
        match self {
            Ports::Unread => &mut [],
            Ports::Read(ports) | Ports::Failing { last: ports, .. } => ports,
        }
    }

    pub fn find(&mut self, number: PortNumber) -> Option<&mut Port> {
        self.as_mut_slice().iter_mut().find(|port| port.number == number)
    }
}

pub(super) struct PortPoll {
    /// `None` while a read is under way, or if none is needed.
    pub due_at: Option<Moment>,
    /// When a port last changed, or something hinted that one would.
    pub changed_at: Moment,
}

impl PortPoll {
    pub fn new(now: Moment) -> PortPoll {
        PortPoll { due_at: Some(now), changed_at: now }
    }

    /// Reads at once, and then often for a while.
    pub fn hasten(&mut self, now: Moment) {
        self.changed_at = now;
        self.due_at = earliest([self.due_at, Some(now)]);
    }

    pub fn plan_next(&mut self, ports: &Ports, context: &Context) {
        let next = self.interval(ports, context).map(|interval| context.next_beat(context.now, interval));
        self.due_at = earliest([self.due_at, next]);
    }

    fn interval(&self, ports: &Ports, context: &Context) -> Option<Duration> {
        let age = context.now.since(self.changed_at);
        let quick = |(interval, span): (Duration, Duration)| (age < span).then_some(interval);
        let failing = quick(WATCH_DOWN).or(Some(WATCH_UNSETTLED));
        let by_port = ports.as_slice().iter().map(|port| match port.state {
            State::Active(_) => None,
            State::Down => quick(WATCH_DOWN),
            State::Init => quick(WATCH_INIT).or(quick(WATCH_ROUTING)).or(Some(WATCH_UNSETTLED)),
            State::Unreadable(_) => failing,
        });
        let by_device = if matches!(ports, Ports::Failing { .. }) { failing } else { None };
        by_port.chain([by_device, context.settings.poll_interval]).flatten().min()
    }
}
