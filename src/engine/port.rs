//! One InfiniBand port: its state, and the one exchange that it may have under way.

use super::check::{Belief, Check, Means, Notice, Phase, Step};
use super::context::Context;
use super::log::LogMessage;
use super::writer::Rewrite;
use crate::model::{
    Answer, Attachment, Fault, Moment, PortError, PortNumber, PortState, Properties, QueryPlan, SaError, SmpError,
    Text, TrapError,
};

pub(super) enum State {
    Down,
    Init,
    Unreadable(Fault),
    Active(Box<Check>),
}

/// It is kept beside the state, since a sick card can make it outlast any number of states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Exchange {
    pub step: Step,
    pub since: Moment,
    then: Then,
}

/// What to make of an exchange's outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Then {
    Keep,
    /// There has been cause for doubt since it began, so agreement needs a second look.
    Recheck,
    /// The name or the attachment has changed, so it is about the past.
    Discard,
}

pub(super) enum Action {
    Ask(Attachment, QueryPlan),
    Trap(Attachment),
    Write(Rewrite),
}

pub(super) struct Port {
    pub number: PortNumber,
    pub state: State,
    pub exchange: Option<Exchange>,
    /// Remembered, since the kernel logs a warning for each trap that it refuses.
    pub can_trap: bool,
    pub traps: u32,
    pub repairs: u32,
    notified_at: Option<Moment>,
}

impl Port {
    pub fn new(number: PortNumber) -> Port {
        Port { number, state: State::Down, exchange: None, can_trap: true, traps: 0, repairs: 0, notified_at: None }
    }

    pub fn reading(&self) -> PortState {
        match &self.state {
            State::Down => PortState::Down,
            State::Init => PortState::Init,
            State::Unreadable(fault) => PortState::Unreadable(fault.clone()),
            State::Active(check) => PortState::Active(check.at),
        }
    }

    pub fn check(&self) -> Option<&Check> {
        if let State::Active(check) = &self.state { Some(check) } else { None }
    }

    pub fn check_mut(&mut self) -> Option<&mut Check> {
        if let State::Active(check) = &mut self.state { Some(check) } else { None }
    }

    /// Forgets what the SA said, and asks again if the port is Active.
    pub fn enter(&mut self, reading: PortState, context: &Context) {
        self.mark_exchange(Then::Discard);
        self.state = match reading {
            PortState::Down => State::Down,
            PortState::Init => State::Init,
            PortState::Unreadable(fault) => State::Unreadable(fault),
            PortState::Active(at) => State::Active(Box::new(Check::new(at, context))),
        };
    }

    pub fn start_over(&mut self, context: &Context) {
        self.mark_exchange(Then::Discard);
        if let Some(check) = self.check_mut() {
            check.start_over(context);
        }
    }

    pub fn recheck(&mut self, context: &Context) {
        self.mark_exchange(Then::Recheck);
        if let Some(check) = self.check_mut() {
            check.recheck(context);
        }
    }

    pub fn retry_umad(&mut self, context: &Context) {
        let belief = self.check().map(|check| &check.belief);
        if matches!(belief, Some(Belief::Unanswered { error: SaError::Port(PortError::NoUmad), .. })) {
            self.recheck(context);
        }
    }

    fn mark_exchange(&mut self, then: Then) {
        if let Some(exchange) = &mut self.exchange {
            exchange.then = exchange.then.max(then);
        }
    }

    pub fn next(&self) -> Option<(Step, Moment)> {
        if self.exchange.is_some() { None } else { self.check()?.next() }
    }

    pub fn is_resting(&self) -> bool {
        self.check().is_some_and(|check| matches!(check.phase, Phase::Resting(_)))
    }

    fn means(&self, properties: &Properties) -> Means {
        Means {
            can_trap: self.can_trap,
            keeps_name_in_firmware: properties.driver.keeps_name_in_firmware(),
            is_virtual: properties.is_virtual,
            notified_at: self.notified_at,
        }
    }

    /// Starts the step that [`Port::next`] gave.
    pub fn start(&mut self, properties: &Properties, context: &mut Context) -> Option<Action> {
        let (step, _) = self.next()?;
        let mut means = self.means(properties);
        let State::Active(check) = &mut self.state else { return None };
        let exchange = Some(Exchange { step, since: context.now, then: Then::Keep });
        if step == Step::Ask {
            self.exchange = exchange;
            return Some(Action::Ask(check.at, check.start_query(context)));
        }
        match check.start_notice(step, means) {
            Notice::Trap => {
                self.exchange = exchange;
                Some(Action::Trap(check.at))
            }
            Notice::Write(rewrite) => {
                if step == Step::Notify {
                    self.notified_at = Some(context.now);
                    means.notified_at = self.notified_at;
                }
                check.notified(means, context);
                Some(Action::Write(rewrite))
            }
        }
    }

    pub fn query_finished(
        &mut self,
        outcome: Result<Answer<Text>, SaError>,
        card: &Text,
        properties: &Properties,
        context: &mut Context,
    ) -> Option<LogMessage> {
        let (then, means) = (self.exchange.take()?.then, self.means(properties));
        let (State::Active(check), Then::Keep | Then::Recheck) = (&mut self.state, then) else { return None };
        let message = match outcome {
            Ok(answer) => {
                if check.is_repaired_by(&answer, card) {
                    self.repairs = self.repairs.saturating_add(1);
                    context.counters.repairs += 1;
                }
                check.answered(answer, card, means, context)
            }
            Err(error) => check.unanswered(error, means, context),
        };
        if then == Then::Recheck {
            check.recheck(context);
        }
        message
    }

    /// Gives the write that must stand in for a trap that could not be sent.
    pub fn trap_finished(
        &mut self,
        outcome: &Result<(), TrapError>,
        properties: &Properties,
        context: &mut Context,
    ) -> Option<Rewrite> {
        let then = self.exchange.take()?.then;
        self.notified_at = Some(context.now);
        match outcome {
            Ok(()) => self.traps = self.traps.saturating_add(1),
            Err(TrapError::Smp(SmpError::NoQp0)) => self.can_trap = false,
            Err(_) => {}
        }
        let means = self.means(properties);
        let (State::Active(check), Then::Keep | Then::Recheck) = (&mut self.state, then) else { return None };
        let stand_in = match outcome {
            Ok(()) | Err(TrapError::TooSoon | TrapError::Smp(SmpError::Port(PortError::Moved))) => None,
            Err(_) => Some(check.trap_refused(means)),
        };
        check.notified(means, context);
        if then == Then::Recheck {
            check.recheck(context);
        }
        stand_in
    }
}
