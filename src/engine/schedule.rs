//! The order of one device's writes, port reads and exchanges.

use std::time::Duration;

use super::check::{Belief, Step};
use super::context::Context;
use super::device::{Access, Device, OVERDUE, RunningWrite};
use super::port::{Action, Port};
use super::port_poll::Ports;
use super::writer::Rewrite;
use crate::model::{Job, LocalPort, Moment, Write, earliest};

/// How long a repair's write waits for an SA to say what it held before.
const ANSWER_PATIENCE: Duration = Duration::from_secs(1);
/// A driver's cards have all come once none has for so long.
const ARRIVAL_GAP: Duration = Duration::from_millis(200);
/// How long a card that has its name waits for that, if they keep coming.
const LONGEST_ARRIVAL: Duration = Duration::from_secs(2);

impl Device {
    pub fn next_write(&self, context: &Context) -> Option<(Write, Moment)> {
        let may_be_sub_device = self.identity.shares_parent && self.properties.is_none();
        if !context.duties.mends || !self.has_text || self.access != Access::Writable || may_be_sub_device {
            return None;
        }
        let (write, at) = self.writer.next_write(context)?;
        let at = at.max(self.limiter.allows_at(write.traps()));
        Some((write, at))
    }

    fn next_identification(&self, context: &Context) -> Option<Moment> {
        match &self.unreadable {
            Some(failing) => Some(failing.retry_at),
            None if self.properties.is_some() => None,
            // A card that has its name can wait for the SM to react, and for other new cards to get theirs.
            None if self.renames > 0 && !context.is_hurried => {
                Some((context.arrived_at + ARRIVAL_GAP).min(self.written_until + LONGEST_ARRIVAL))
            }
            None => Some(Moment::BOOT),
        }
    }

    fn next_port_read(&self, context: &Context) -> Option<Moment> {
        if self.needs_port_reads(context) { self.poll.due_at } else { None }
    }

    /// When the call that is running, or else the read of the ports that is due, will be overdue.
    pub fn overdue_at(&self, context: &Context) -> Option<Moment> {
        Some(earliest([self.busy_since(), self.next_port_read(context)])? + OVERDUE)
    }

    /// When the write of a repair may follow its queries.
    fn next_restore(&self, context: &Context) -> Option<Moment> {
        if !self.awaits_restore || self.properties.is_none() {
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
        let is_text_settled =
            || self.writer.is_right(context) && self.writing.is_none() && self.writer.rewrite.is_none();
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
        let next_read = match self.busy_since() {
            // Nothing starts then, but the verdicts change.
            Some(since) => Some(since + OVERDUE).filter(|&at| at > context.now),
            None => earliest([self.next_identification(context), self.next_port_read(context)]),
        };
        let next_write = if self.writing.is_some() { None } else { self.next_write(context).map(|(_, at)| at) };
        let ports = self.ports().iter().map(|port| self.next_step(port, query_at, context));
        earliest(ports.chain([next_read, next_write, self.next_restore(context)]))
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
            let keeps_name =
                self.properties.as_ref().is_some_and(|properties| properties.driver.keeps_name_in_firmware());
            if keeps_name && self.needs_port_reads(context) && self.writer.is_right(context) {
                self.writer.request(Rewrite::Restore);
            }
        }
        while let Some(index) = self.ports().iter().position(|port| is_due(self.next_step(port, query_at, context))) {
            let adapter = self.adapter()?;
            let port = &mut self.ports.as_mut_slice()[index];
            let (number, action) = (port.number, port.start(&adapter.properties, context)?);
            let local = |attachment| LocalPort { adapter, number, attachment };
            match action {
                Action::Ask(at, plan) => return Some(Job::Ask(local(at), plan)),
                Action::Trap(at) => return Some(Job::Trap(local(at), self.smi.clone())),
                Action::Write(rewrite) => self.writer.request(rewrite),
            }
        }
        if self.writing.is_some() {
            return None;
        }
        if let Some((write, _)) = self.next_write(context).filter(|&(_, at)| at <= now) {
            self.writing = Some(RunningWrite { write: write.clone(), since: now, has_rival: false });
            return Some(Job::Write(self.identity.clone(), write));
        }
        if self.reading_since.is_some() {
            return None;
        }
        let job = if is_due(self.next_identification(context)) {
            Job::Identify(self.identity.clone())
        } else if is_due(self.next_port_read(context)) {
            if is_due(self.overdue_at(context)) {
                self.recheck(context);
            }
            self.poll.due_at = None;
            Job::ReadPorts(self.adapter()?)
        } else {
            return None;
        };
        self.reading_since = Some(now);
        Some(job)
    }
}
