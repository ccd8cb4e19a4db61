//! One InfiniBand port: its state, and the one exchange that it may have under way.

use std::mem::{Discriminant, discriminant};

use super::context::Context;
use super::log::LogMessage;
use super::notices::Notices;
use super::repair::{Belief, Repair, Step};
use super::writer::Rewrite;
use crate::model::{
    Answer, Driver, Fault, Moment, PortError, PortNumber, PortState, QueryPlan, SaError, SmpError, Text, TrapError,
};

pub(super) enum LinkState {
    Down,
    Init,
    Unreadable(Fault),
    Active(Box<Repair>),
}

/// A query or a trap that is under way. It is kept beside the state, since a sick card can make it outlast any.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Exchange {
    pub step: Step,
    pub since: Moment,
    validity: Validity,
}

/// What an exchange's outcome will be worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Validity {
    Current,
    /// There has been cause for doubt since it began, so agreement needs a second look.
    Doubtful,
    /// The name or the attachment has changed, so it is about the past.
    Obsolete,
}

pub(super) struct Port {
    number: PortNumber,
    state: LinkState,
    exchange: Option<Exchange>,
    notices: Notices,
    /// A message of this kind is not repeated.
    last_logged: Option<Discriminant<LogMessage>>,
    /// These two are since the device appeared.
    traps: u32,
    repairs: u32,
}

impl Port {
    pub fn new(number: PortNumber, driver: Driver) -> Port {
        let notices = Notices::new(driver);
        Port { number, state: LinkState::Down, exchange: None, notices, last_logged: None, traps: 0, repairs: 0 }
    }

    pub fn number(&self) -> PortNumber {
        self.number
    }

    pub fn state(&self) -> &LinkState {
        &self.state
    }

    pub fn reading(&self) -> PortState {
        match &self.state {
            LinkState::Down => PortState::Down,
            LinkState::Init => PortState::Init,
            LinkState::Unreadable(fault) => PortState::Unreadable(fault.clone()),
            LinkState::Active(repair) => PortState::Active(repair.attachment()),
        }
    }

    pub fn repair(&self) -> Option<&Repair> {
        if let LinkState::Active(repair) = &self.state { Some(repair) } else { None }
    }

    pub fn repair_mut(&mut self) -> Option<&mut Repair> {
        if let LinkState::Active(repair) = &mut self.state { Some(repair) } else { None }
    }

    pub fn exchange(&self) -> Option<Exchange> {
        self.exchange
    }

    pub fn notices(&self) -> &Notices {
        &self.notices
    }

    pub fn traps_and_repairs(&self) -> (u32, u32) {
        (self.traps, self.repairs)
    }

    pub fn next(&self) -> Option<(Step, Moment)> {
        if self.exchange.is_some() { None } else { self.repair()?.next() }
    }

    pub fn is_resting(&self) -> bool {
        self.exchange.is_none() && self.repair().is_some_and(Repair::is_resting)
    }

    /// Forgets what the SA said, and asks again if the port is Active.
    pub fn enter(&mut self, reading: PortState, context: &Context) {
        self.devalue_exchange(Validity::Obsolete);
        self.notices.forget_back_off();
        self.last_logged = None;
        self.state = match reading {
            PortState::Down => LinkState::Down,
            PortState::Init => LinkState::Init,
            PortState::Unreadable(fault) => LinkState::Unreadable(fault),
            PortState::Active(attachment) => LinkState::Active(Box::new(Repair::new(attachment, context))),
        };
    }

    pub fn start_over(&mut self, context: &Context) {
        self.devalue_exchange(Validity::Obsolete);
        self.notices.forget_back_off();
        if let Some(repair) = self.repair_mut() {
            repair.start_over(context);
        }
    }

    pub fn recheck(&mut self, context: &Context) {
        self.devalue_exchange(Validity::Doubtful);
        if let Some(repair) = self.repair_mut() {
            repair.recheck(context);
        }
    }

    /// The cable may lead to another fabric now, which has not earned the old one's long waits.
    pub fn carrier_changed(&mut self, context: &Context) {
        self.notices.forget_back_off();
        if let Some(repair) = self.repair_mut() {
            repair.forget_back_off();
        }
        self.recheck(context);
    }

    pub fn retry_umad(&mut self, context: &Context) {
        let belief = self.repair().map(Repair::belief);
        if matches!(belief, Some(Belief::Unanswered { error: SaError::Port(PortError::NoUmad), .. })) {
            self.recheck(context);
        }
    }

    pub fn retry_traps(&mut self) {
        self.notices.set_can_trap(true);
    }

    fn devalue_exchange(&mut self, validity: Validity) {
        if let Some(exchange) = &mut self.exchange {
            exchange.validity = exchange.validity.max(validity);
        }
    }

    pub fn start_query(&mut self, context: &Context) -> Option<QueryPlan> {
        let plan = self.repair()?.query_plan(context);
        self.exchange = Some(Exchange { step: Step::Ask, since: context.now, validity: Validity::Current });
        Some(plan)
    }

    pub fn start_trap(&mut self, context: &Context) {
        self.exchange = Some(Exchange { step: Step::Trap, since: context.now, validity: Validity::Current });
    }

    /// A write is the card's to make, so the port only says how, and goes on.
    pub fn order_write(&mut self, context: &mut Context) -> Rewrite {
        let rewrite = self.notices.count_rewrite(context.now);
        if let LinkState::Active(repair) = &mut self.state {
            repair.notified(&self.notices, context);
        }
        rewrite
    }

    pub fn query_finished(
        &mut self,
        outcome: Result<Answer<Text>, SaError>,
        card: &Text,
        context: &mut Context,
    ) -> Option<LogMessage> {
        let validity = self.exchange.take()?.validity;
        let (LinkState::Active(repair), false) = (&mut self.state, validity == Validity::Obsolete) else { return None };
        let was_under_way = repair.is_under_way();
        let message = repair.asked(outcome, card, &mut self.notices, context);
        if was_under_way && !repair.is_under_way() {
            self.repairs = self.repairs.saturating_add(1);
            context.counters.repairs += 1;
        }
        if validity == Validity::Doubtful {
            repair.recheck(context);
        }
        message.filter(|message| self.last_logged.replace(discriminant(message)) != Some(discriminant(message)))
    }

    /// Gives the write that must stand in for a trap that could not be sent.
    pub fn trap_finished(&mut self, outcome: &Result<(), TrapError>, context: &mut Context) -> Option<Rewrite> {
        let validity = self.exchange.take()?.validity;
        self.notices.trap_ended(context.now);
        match outcome {
            Ok(()) => self.traps = self.traps.saturating_add(1),
            Err(TrapError::Smp(SmpError::NoQp0)) => self.notices.set_can_trap(false),
            Err(_) => {}
        }
        let (LinkState::Active(repair), false) = (&mut self.state, validity == Validity::Obsolete) else { return None };
        let stand_in = match outcome {
            Ok(()) | Err(TrapError::TooSoon | TrapError::Smp(SmpError::Port(PortError::Moved))) => {
                self.notices.count_trap();
                None
            }
            Err(_) => Some(self.notices.count_rewrite(context.now)),
        };
        repair.notified(&self.notices, context);
        if validity == Validity::Doubtful {
            repair.recheck(context);
        }
        stand_in
    }
}
