//! One device: the order of its writes, port reads and exchanges.

use std::time::Duration;

use super::check::{Belief, SM_REACTION, Step};
use super::context::Context;
use super::note::News;
use super::port::{Action, Port, State};
use super::trap_limiter::TrapLimiter;
use super::writer::{Failing, Rewrite, Writer};
use crate::model::{
    Adapter, Answer, Fault, Identity, Job, LocalPort, Moment, PortError, PortNumber, PortState, Reply, SaError,
    SmpError, Text, Traits, TrapError, Write, WriteError, earliest,
};
use crate::naming::Wanted;

/// No event tells of a port going Active, so one that may be about to is polled: (how often, for
/// how long). An SM can take minutes to route a large fabric; most ports that are down stay down.
const WATCH_INIT: (Duration, Duration) = (Duration::from_millis(250), Duration::from_secs(30));
const WATCH_ROUTING: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(600));
const WATCH_DOWN: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(60));
/// A port that is not settled is watched even with the slow poll off.
const WATCH_UNSETTLED: Duration = Duration::from_secs(20);

/// Once a call to the card is so late, we cannot tell what has become of its ports.
pub(super) const OVERDUE: Duration = Duration::from_secs(3);
/// So many failures in a row are not chance.
pub(super) const PERSISTENT: u32 = 3;
/// So many, some ten seconds' worth, are put down to a device's start-up.
const RACES: u32 = 9;
/// How long a repair's write waits for an SA to say what it held before.
const ANSWER_PATIENCE: Duration = Duration::from_secs(1);

pub(super) enum Ports {
    Unread,
    Read(Vec<Port>),
    Failing { last: Vec<Port>, why: Fault },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Access {
    Writable,
    ReadOnly,
    SubDevice,
}

/// A card gets one at a time.
pub(super) struct Call {
    kind: CallKind,
    pub since: Moment,
}

enum CallKind {
    Identify,
    /// `has_rival` once other text has been seen on the card meanwhile.
    Write {
        write: Write,
        has_rival: bool,
    },
    ReadPorts,
}

pub(super) struct Device {
    pub identity: Identity,
    pub traits: Option<Traits>,
    /// Why the traits or the text could not be read. Identifying the device again reads both.
    pub unreadable: Option<Failing<Fault>>,
    /// Whether the last read of the text worked.
    pub has_text: bool,
    pub writer: Writer,
    pub access: Access,
    pub ports: Ports,
    pub call: Option<Call>,
    /// The SMI sub-device that has this card's QP0.
    pub smi: Option<Adapter>,
    /// Since when the card has needed a write.
    pub wrong_since: Option<Moment>,
    pub renames: u32,
    pub rewrites: u32,
    /// A repair writes the card again, once the SAs have said what they held before.
    pub awaits_restore: bool,
    read_ports_at: Option<Moment>,
    /// When a port last changed, or something hinted that one would.
    changed_at: Moment,
    /// Until then, a trap from the firmware may still be putting the SM right.
    written_until: Moment,
    limiter: TrapLimiter,
}

impl Device {
    pub fn new(identity: Identity, text: Result<Text, Fault>, context: &Context) -> Device {
        let now = context.now;
        Device {
            identity,
            traits: None,
            unreadable: text.clone().err().map(|fault| Failing::after(None, fault, now)),
            has_text: text.is_ok(),
            writer: Writer::new(text.unwrap_or_default()),
            access: Access::Writable,
            ports: Ports::Unread,
            call: None,
            smi: None,
            wrong_since: None,
            renames: 0,
            rewrites: 0,
            awaits_restore: context.is_hurried,
            read_ports_at: Some(now),
            changed_at: now,
            written_until: now,
            limiter: TrapLimiter::new(),
        }
    }

    pub fn adapter(&self) -> Option<Adapter> {
        Some(Adapter { identity: self.identity.clone(), traits: self.traits.clone()? })
    }

    pub fn ports(&self) -> &[Port] {
        self.ports.as_slice()
    }

    pub fn ports_mut(&mut self) -> &mut [Port] {
        self.ports.as_mut_slice()
    }

    pub fn is_ethernet(&self) -> bool {
        self.traits.as_ref().is_some_and(Traits::is_ethernet)
    }

    /// Older Ethernet drivers fail a write with EIO, or take it and store nothing, where newer ones say so.
    pub fn is_read_only(&self) -> bool {
        let keeps_failing = self.writer.failing.as_ref().is_some_and(|failing| {
            failing.count >= PERSISTENT && matches!(failing.error, WriteError::NotStored | WriteError::Failed(_))
        });
        self.access == Access::ReadOnly || self.is_ethernet() && keeps_failing && !self.writer.is_contested()
    }

    /// Whether the card's name is ours to keep.
    pub fn is_tended(&self) -> bool {
        self.access == Access::Writable && self.writer.wanted != Wanted::Excluded
    }

    fn is_writing(&self) -> bool {
        matches!(self.call, Some(Call { kind: CallKind::Write { .. }, .. }))
    }

    /// When the call that is running, or else the read of the ports that is due, will be overdue.
    pub fn overdue_at(&self, context: &Context) -> Option<Moment> {
        let since = self.call.as_ref().map(|call| call.since);
        Some(earliest([since, self.next_port_read(context)])? + OVERDUE)
    }

    pub fn poll_ports_now(&mut self, now: Moment) {
        self.changed_at = now;
        self.read_ports_at = earliest([self.read_ports_at, Some(now)]);
    }

    /// Tries again at once whatever has failed: if `only_races`, just for the device's being in mid-change.
    pub fn retry_now(&mut self, only_races: bool, now: Moment) {
        let is_race = self.writer.failing.as_ref().is_some_and(|failing| failing.error == Fault::Unsettled.into());
        if is_race || !only_races {
            self.writer.retry_now();
        }
        if let Some(unreadable) = &mut self.unreadable {
            unreadable.retry_at = now;
        }
        if matches!(self.ports, Ports::Failing { .. }) {
            self.poll_ports_now(now);
        }
    }

    pub fn recheck(&mut self, context: &Context) {
        self.ports_mut().iter_mut().for_each(|port| port.recheck(context));
    }

    /// Somebody has asked for a repair: nothing waits, and nothing that we know is taken on trust.
    pub fn hurry(&mut self, context: &Context) {
        self.retry_now(false, context.now);
        self.poll_ports_now(context.now);
        self.writer.end_pause(context.now);
        self.awaits_restore = true;
        self.ports_mut().iter_mut().for_each(|port| port.start_over(context));
    }

    /// Firmware has been given other text behind the kernel's back.
    pub fn written_through_sub_device(&mut self, context: &mut Context) {
        if self.is_tended() && self.writer.rewrite != Some(Rewrite::Restore) {
            self.writer.request(Rewrite::Restore);
            self.note(None, Some(News::WrittenThroughSubDevice), context);
        }
        self.recheck(context);
    }

    /// Takes in a fresh reading of the card. `is_touched` says that someone has written to it.
    pub fn read(&mut self, text: Result<Text, Fault>, is_touched: bool, context: &mut Context) {
        let text = match text {
            Ok(text) => text,
            // It has left its name, and a scan follows.
            Err(Fault::Unsettled) => return,
            Err(fault) => return self.text_unreadable(fault, context),
        };
        if let Some(Call { kind: CallKind::Write { write, has_rival }, .. }) = &mut self.call {
            // Which write came last is settled when ours has ended.
            if text != write.text && text != self.writer.text && Some(&text) != write.variant.as_ref() {
                *has_rival = true;
                self.recheck(context);
            }
            return;
        }
        if !std::mem::replace(&mut self.has_text, true) && self.traits.is_some() {
            self.unreadable = None;
        }
        if text != self.writer.text {
            let news = self.writer.changed(text, context);
            self.note(None, news, context);
            self.text_changed(context);
        } else if is_touched {
            self.recheck(context);
        }
    }

    fn text_unreadable(&mut self, fault: Fault, context: &mut Context) {
        self.has_text = false;
        if self.unreadable.is_none() {
            self.fail_to_read(fault, context);
        }
        self.recheck(context);
    }

    fn fail_to_read(&mut self, fault: Fault, context: &mut Context) {
        let mut failing = Failing::after(self.unreadable.take(), fault, context.now);
        let excused = if failing.error == Fault::Unsettled { RACES } else { PERSISTENT };
        if failing.count > excused && !std::mem::replace(&mut failing.is_logged, true) {
            self.note(None, Some(News::Unreadable(failing.error.clone())), context);
        }
        self.unreadable = Some(failing);
    }

    fn text_changed(&mut self, context: &mut Context) {
        self.written_until = context.now + SM_REACTION;
        for index in 0..self.ports().len() {
            self.enter(index, self.ports()[index].reading(), context);
        }
    }

    fn enter(&mut self, index: usize, reading: PortState, context: &mut Context) {
        let port = &mut self.ports_mut()[index];
        port.enter(reading, context);
        let (number, wait) = (port.number, port.check().and_then(|check| check.notable_wait(context)));
        if self.writer.is_right(context) && !self.writer.is_contested() {
            self.note(Some(number), wait, context);
        }
    }

    fn note(&self, port: Option<PortNumber>, news: Option<News>, context: &mut Context) {
        if let Some(news) = news {
            context.note(Some(&self.identity.name), port, news);
        }
    }

    pub fn next_write(&self, context: &Context) -> Option<(Write, Moment)> {
        let may_be_sub_device = self.identity.shares_parent && self.traits.is_none();
        if !context.duties.mends || !self.has_text || self.access != Access::Writable || may_be_sub_device {
            return None;
        }
        let (write, at) = self.writer.next_write(context)?;
        let at = at.max(self.limiter.allows_at(traps_of(&write)));
        Some((write, at))
    }

    fn next_identification(&self) -> Option<Moment> {
        match &self.unreadable {
            Some(failing) => Some(failing.retry_at),
            // It is the first part of the first read of the ports.
            None if self.traits.is_none() => self.read_ports_at,
            None => None,
        }
    }

    pub fn needs_port_reads(&self, context: &Context) -> bool {
        let is_wanted =
            context.duties.asks && self.is_tended() || context.duties.surveys && self.access != Access::SubDevice;
        is_wanted && self.traits.is_some() && !self.is_ethernet()
    }

    fn next_port_read(&self, context: &Context) -> Option<Moment> {
        if self.needs_port_reads(context) { self.read_ports_at } else { None }
    }

    /// When the write of a repair may follow its queries.
    fn next_restore(&self, context: &Context) -> Option<Moment> {
        if !self.awaits_restore || self.traits.is_none() {
            return None;
        }
        if !self.needs_port_reads(context) || !self.writer.is_right(context) {
            return Some(Moment::BOOT);
        }
        if matches!(self.ports, Ports::Unread) {
            return None;
        }
        let mut at = Moment::BOOT;
        for port in self.ports() {
            if port.check().is_some_and(|check| check.belief == Belief::Unknown) {
                at = at.max(port.exchange?.since + ANSWER_PATIENCE);
            }
        }
        Some(at)
    }

    /// When the port's next step may start, given that a query may from `query_at`.
    fn next_step(&self, port: &Port, query_at: Moment, context: &Context) -> Option<Moment> {
        let (step, at) = port.next()?;
        // An SM is not asked about, or pointed at, text that is about to be replaced.
        let is_text_settled = || self.writer.is_right(context) && !self.is_writing() && self.writer.rewrite.is_none();
        if !self.is_tended() || !self.has_text || context.duties.mends && !is_text_settled() {
            return None;
        }
        let is_notifying = |port: &Port| port.exchange.is_some_and(|exchange| exchange.step != Step::Ask);
        let gate = match step {
            Step::Ask => query_at,
            _ if self.awaits_restore || self.ports().iter().any(is_notifying) => return None,
            Step::Notify | Step::Rewrite => self.limiter.allows_at(1),
        };
        Some(at.max(gate).max(self.written_until))
    }

    pub fn deadline(&self, query_at: Moment, context: &Context) -> Option<Moment> {
        let next_call = match &self.call {
            // Nothing starts then, but the verdicts change.
            Some(call) => Some(call.since + OVERDUE).filter(|&at| at > context.now),
            None => {
                let write_at = self.next_write(context).map(|(_, at)| at);
                earliest([write_at, self.next_identification(), self.next_port_read(context)])
            }
        };
        let ports = self.ports().iter().map(|port| self.next_step(port, query_at, context));
        earliest(ports.chain([next_call, self.next_restore(context)]))
    }

    /// Starts one thing that is due, if there is any.
    pub fn start(&mut self, query_at: Moment, context: &mut Context) -> Option<Job> {
        let now = context.now;
        let is_due = |at: Option<Moment>| at.is_some_and(|at| at <= now);
        if self.writer.is_right(context) {
            self.wrong_since = None;
        } else {
            self.wrong_since.get_or_insert(now);
        }
        if is_due(self.next_restore(context)) {
            self.awaits_restore = false;
            let keeps_name = self.traits.as_ref().is_some_and(|traits| traits.driver.keeps_name_in_firmware());
            if keeps_name && self.needs_port_reads(context) && self.writer.is_right(context) {
                self.writer.request(Rewrite::Restore);
            }
        }
        while let Some(index) = self.ports().iter().position(|port| is_due(self.next_step(port, query_at, context))) {
            let adapter = self.adapter()?;
            let port = &mut self.ports.as_mut_slice()[index];
            let (number, action) = (port.number, port.start(&adapter.traits, context)?);
            let local = |attachment| LocalPort { adapter, number, attachment };
            match action {
                Action::Ask(at, plan) => return Some(Job::Ask(local(at), plan)),
                Action::Trap(at) => return Some(Job::Trap(local(at), self.smi.clone())),
                Action::Write(rewrite) => self.writer.request(rewrite),
            }
        }
        if self.call.is_some() {
            return None;
        }
        let (kind, job) = match self.next_write(context) {
            Some((write, at)) if at <= now => {
                (CallKind::Write { write: write.clone(), has_rival: false }, Job::Write(self.identity.clone(), write))
            }
            _ if is_due(self.next_identification()) => (CallKind::Identify, Job::Identify(self.identity.clone())),
            _ if is_due(self.next_port_read(context)) => {
                if is_due(self.overdue_at(context)) {
                    self.recheck(context);
                }
                self.read_ports_at = None;
                (CallKind::ReadPorts, Job::ReadPorts(self.adapter()?))
            }
            _ => return None,
        };
        self.call = Some(Call { kind, since: now });
        Some(job)
    }

    /// `text` was read after the job's end.
    pub fn finished(&mut self, reply: Reply, text: Result<Text, Fault>, context: &mut Context) {
        match reply {
            Reply::Ask(number, outcome) => self.query_finished(number, outcome, context),
            Reply::Trap(number, outcome) => self.trap_finished(number, &outcome, context),
            Reply::Identify(traits) => {
                self.end_call(context);
                self.identified(traits, &text, context);
            }
            Reply::Write(outcome) => {
                if let Some(Call { kind: CallKind::Write { write, has_rival }, since }) = self.end_call(context) {
                    if has_rival || outcome.is_err() {
                        self.recheck(context);
                    }
                    self.write_finished(write, since, outcome, context);
                }
            }
            Reply::ReadPorts(outcome) => {
                self.end_call(context);
                self.ports_read(outcome, context);
            }
        }
        self.read(text, false, context);
        self.log_failing_write(context);
    }

    fn end_call(&mut self, context: &Context) -> Option<Call> {
        let call = self.call.take()?;
        if call.since + OVERDUE <= context.now {
            self.recheck(context);
        }
        Some(call)
    }

    fn identified(&mut self, traits: Result<Traits, Fault>, text: &Result<Text, Fault>, context: &mut Context) {
        match (&traits, text) {
            (Err(fault), _) | (_, Err(fault)) => self.fail_to_read(fault.clone(), context),
            _ => self.unreadable = None,
        }
        let Ok(traits) = traits else { return };
        if traits.is_sub_device && self.access != Access::SubDevice {
            self.access = Access::SubDevice;
            self.note(None, Some(News::SubDevice), context);
        }
        self.traits = Some(traits);
    }

    fn write_finished(
        &mut self,
        write: Write,
        started: Moment,
        outcome: Result<(), WriteError>,
        context: &mut Context,
    ) {
        if outcome != Err(Fault::Unsettled.into()) {
            self.limiter.record(traps_of(&write), started, context.now);
        }
        match outcome {
            Ok(()) => {
                let is_new = write.text != self.writer.text;
                let news = self.writer.written(write.text, started, context);
                self.note(None, news, context);
                self.awaits_restore = false;
                if is_new {
                    self.renames = self.renames.saturating_add(1);
                    self.text_changed(context);
                } else {
                    self.rewrites = self.rewrites.saturating_add(1);
                    self.rewritten(write.variant.is_some(), context);
                }
                if self.traits.is_none() && !context.is_hurried {
                    // The rest can wait for the SM to react, and for other new devices to be written.
                    self.read_ports_at = Some(context.next_beat(context.now, WATCH_INIT.0));
                }
            }
            Err(WriteError::ReadOnly) => {
                self.access = Access::ReadOnly;
                self.note(None, Some(News::ReadOnly), context);
            }
            Err(error) => self.writer.write_failed(error, started, context),
        }
    }

    fn rewritten(&mut self, had_variant: bool, context: &Context) {
        self.written_until = context.now + SM_REACTION;
        self.ports_mut().iter_mut().filter_map(Port::check_mut).for_each(|check| check.card_rewritten());
        // The SM of another port may have read the variant, and missed the second trap.
        if had_variant {
            self.recheck(context);
        }
    }

    /// It waits for the traits, which say whether a failing write is a fault at all.
    fn log_failing_write(&mut self, context: &mut Context) {
        let (is_ethernet, is_read_only) = (self.is_ethernet(), self.is_read_only());
        let is_undecided = self.traits.is_none() && self.unreadable.is_none();
        let Some(failing) = &mut self.writer.failing else { return };
        let excused = match failing.error {
            WriteError::Fault(Fault::Unsettled) => RACES,
            WriteError::NotStored | WriteError::Failed(_) if is_ethernet => PERSISTENT - 1,
            // It may be a rival that is quicker than our read-back.
            WriteError::NotStored => 1,
            _ => 0,
        };
        if failing.count > excused && !is_undecided && !std::mem::replace(&mut failing.is_logged, true) {
            let news = if is_read_only { News::ReadOnly } else { News::WriteFailed(failing.error.clone()) };
            self.note(None, Some(news), context);
        }
    }

    fn query_finished(&mut self, number: PortNumber, outcome: Result<Answer<Text>, SaError>, context: &mut Context) {
        if outcome == Err(PortError::Moved.into()) {
            self.poll_ports_now(context.now);
        }
        let (Some(port), Some(traits)) = (self.ports.find(number), &self.traits) else { return };
        let news = port.query_finished(outcome, &self.writer.text, traits, context);
        self.note(Some(number), news, context);
    }

    fn trap_finished(&mut self, number: PortNumber, outcome: &Result<(), TrapError>, context: &mut Context) {
        if *outcome == Err(TrapError::Smp(SmpError::Port(PortError::Moved))) {
            self.poll_ports_now(context.now);
        }
        let (Some(port), Some(traits)) = (self.ports.find(number), &self.traits) else { return };
        if let (Some(exchange), Ok(())) = (port.exchange, outcome) {
            self.limiter.record(1, exchange.since, context.now);
        }
        let Some(rewrite) = port.trap_finished(outcome, traits, context) else { return };
        self.writer.request(rewrite);
        if rewrite == Rewrite::Notice {
            self.note(Some(number), outcome.clone().err().map(News::CannotTrap), context);
        }
    }

    fn ports_read(&mut self, outcome: Result<Vec<(PortNumber, PortState)>, Fault>, context: &mut Context) {
        let (ports, fault_before) = match std::mem::replace(&mut self.ports, Ports::Unread) {
            Ports::Unread => (Vec::new(), None),
            Ports::Read(ports) => (ports, None),
            Ports::Failing { last, why } => (last, Some(why)),
        };
        match outcome {
            Ok(readings) => {
                self.ports = Ports::Read(ports);
                if fault_before.is_some() {
                    self.recheck(context);
                }
                readings.into_iter().for_each(|(number, reading)| self.port_read(number, reading, context));
            }
            Err(why) => {
                if fault_before.is_none() {
                    self.changed_at = context.now;
                }
                if why != Fault::Unsettled && fault_before.as_ref() != Some(&why) {
                    self.note(None, Some(News::Unreadable(why.clone())), context);
                }
                self.ports = Ports::Failing { last: ports, why };
            }
        }
        let next_poll = self.poll_interval(context).map(|interval| context.next_beat(context.now, interval));
        self.read_ports_at = earliest([self.read_ports_at, next_poll]);
    }

    fn port_read(&mut self, number: PortNumber, reading: PortState, context: &mut Context) {
        let Ports::Read(ports) = &mut self.ports else { return };
        let index = ports.iter().position(|port| port.number == number).unwrap_or_else(|| {
            ports.push(Port::new(number));
            ports.len() - 1
        });
        if ports[index].reading() != reading {
            self.changed_at = context.now;
            self.note(Some(number), Some(News::Port(reading.clone())), context);
            self.enter(index, reading, context);
        }
    }

    fn poll_interval(&self, context: &Context) -> Option<Duration> {
        let age = context.now.since(self.changed_at);
        let quick = |(interval, span): (Duration, Duration)| (age < span).then_some(interval);
        let failing = quick(WATCH_DOWN).or(Some(WATCH_UNSETTLED));
        let by_port = self.ports().iter().map(|port| match port.state {
            State::Active(_) => None,
            State::Down => quick(WATCH_DOWN),
            State::Init => quick(WATCH_INIT).or(quick(WATCH_ROUTING)).or(Some(WATCH_UNSETTLED)),
            State::Unreadable(_) => failing,
        });
        let by_device = if matches!(self.ports, Ports::Failing { .. }) { failing } else { None };
        by_port.chain([by_device, context.settings.poll_interval]).flatten().min()
    }
}

impl Ports {
    fn as_slice(&self) -> &[Port] {
        match self {
            Ports::Unread => &[],
            Ports::Read(ports) | Ports::Failing { last: ports, .. } => ports,
        }
    }

    fn as_mut_slice(&mut self) -> &mut [Port] {
        match self {
            Ports::Unread => &mut [],
            Ports::Read(ports) | Ports::Failing { last: ports, .. } => ports,
        }
    }

    fn find(&mut self, number: PortNumber) -> Option<&mut Port> {
        self.as_mut_slice().iter_mut().find(|port| port.number == number)
    }
}

fn traps_of(write: &Write) -> u32 {
    if write.variant.is_some() { 2 } else { 1 }
}
