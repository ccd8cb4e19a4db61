//! Taking in what has come of one device's jobs.

use super::check::SM_REACTION;
use super::context::Context;
use super::device::{Access, Device, OVERDUE, PERSISTENT, RACES, RunningWrite};
use super::log::LogMessage;
use super::port::Port;
use super::port_poll::{PortPoll, Ports};
use super::writer::Rewrite;
use crate::model::{
    Answer, Fault, Moment, PortError, PortNumber, PortState, Properties, Reply, SaError, Text, TrapError, Write,
    WriteError,
};

impl Device {
    /// `text` was read after the job's end.
    pub fn finished(&mut self, reply: Reply, text: Result<Text, Fault>, context: &mut Context) {
        match reply {
            Reply::Ask(number, outcome) => self.query_finished(number, outcome, context),
            Reply::Trap(number, outcome) => self.trap_finished(number, &outcome, context),
            Reply::Identify(properties) => {
                self.end_read(context);
                self.identified(properties, &text, context);
            }
            Reply::Write(outcome) => {
                if let Some(RunningWrite { write, since, has_rival }) = self.writing.take() {
                    if has_rival || outcome.is_err() || since + OVERDUE <= context.now {
                        self.recheck(context);
                    }
                    self.write_finished(write, since, outcome, context);
                }
            }
            Reply::ReadPorts(outcome) => {
                self.end_read(context);
                self.ports_read(outcome, context);
            }
        }
        self.read(text, false, context);
        self.log_failing_write(context);
    }

    fn end_read(&mut self, context: &Context) {
        if self.reading_since.take().is_some_and(|since| since + OVERDUE <= context.now) {
            self.recheck(context);
        }
    }

    fn identified(&mut self, properties: Result<Properties, Fault>, text: &Result<Text, Fault>, context: &mut Context) {
        match (&properties, text) {
            (Err(fault), _) | (_, Err(fault)) => self.fail_to_read(fault.clone(), context),
            _ => self.unreadable = None,
        }
        let Ok(properties) = properties else { return };
        if properties.is_sub_device && self.access != Access::SubDevice {
            self.access = Access::SubDevice;
            self.log(None, Some(LogMessage::SubDevice), context);
        }
        if self.properties.replace(properties).is_none() {
            self.poll = PortPoll::new(context.now);
        }
    }

    fn write_finished(
        &mut self,
        write: Write,
        started: Moment,
        outcome: Result<(), WriteError>,
        context: &mut Context,
    ) {
        if outcome != Err(Fault::Unsettled.into()) {
            self.limiter.record(write.traps(), started, context.now);
        }
        match outcome {
            Ok(()) => {
                let is_new = write.text != self.writer.text;
                let message = self.writer.written(write.text, started, context);
                self.log(None, message, context);
                self.awaits_restore = false;
                if is_new {
                    self.renames = self.renames.saturating_add(1);
                    self.text_changed(context);
                } else {
                    self.rewrites = self.rewrites.saturating_add(1);
                    self.rewritten(write.variant.is_some(), context);
                }
            }
            Err(WriteError::ReadOnly) => {
                self.access = Access::ReadOnly;
                self.log(None, Some(LogMessage::ReadOnly), context);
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

    /// It waits for the properties, which say whether a failing write is a fault at all.
    fn log_failing_write(&mut self, context: &mut Context) {
        let (is_off_fabric, is_read_only) = (self.is_off_fabric(), self.is_read_only());
        let is_undecided = self.properties.is_none() && self.unreadable.is_none();
        let Some(failing) = &mut self.writer.failing else { return };
        let excused = match failing.error {
            WriteError::Fault(Fault::Unsettled) => RACES,
            WriteError::NotStored | WriteError::Failed(_) if is_off_fabric => PERSISTENT - 1,
            // It may be a rival that is quicker than our read-back.
            WriteError::NotStored => 1,
            _ => 0,
        };
        if failing.count > excused && !is_undecided && !std::mem::replace(&mut failing.is_logged, true) {
            let message =
                if is_read_only { LogMessage::ReadOnly } else { LogMessage::WriteFailed(failing.error.clone()) };
            self.log(None, Some(message), context);
        }
    }

    fn query_finished(&mut self, number: PortNumber, outcome: Result<Answer<Text>, SaError>, context: &mut Context) {
        if outcome == Err(PortError::Moved.into()) {
            self.poll.hasten(context.now);
        }
        let (Some(port), Some(properties)) = (self.ports.find(number), &self.properties) else { return };
        let message = port.query_finished(outcome, &self.writer.text, properties, context);
        self.log(Some(number), message, context);
    }

    fn trap_finished(&mut self, number: PortNumber, outcome: &Result<(), TrapError>, context: &mut Context) {
        if *outcome == Err(PortError::Moved.into()) {
            self.poll.hasten(context.now);
        }
        let (Some(port), Some(properties)) = (self.ports.find(number), &self.properties) else { return };
        if let (Some(exchange), Ok(())) = (port.exchange, outcome) {
            self.limiter.record(1, exchange.since, context.now);
        }
        let Some(rewrite) = port.trap_finished(outcome, properties, context) else { return };
        self.writer.request(rewrite);
        if rewrite == Rewrite::Notice {
            self.log(Some(number), outcome.clone().err().map(LogMessage::CannotTrap), context);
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
                    self.poll.changed_at = context.now;
                }
                if why != Fault::Unsettled && fault_before.as_ref() != Some(&why) {
                    self.log(None, Some(LogMessage::Unreadable(why.clone())), context);
                }
                self.ports = Ports::Failing { last: ports, why };
            }
        }
        self.poll.plan_next(&self.ports, context);
    }

    fn port_read(&mut self, number: PortNumber, reading: PortState, context: &mut Context) {
        let Ports::Read(ports) = &mut self.ports else { return };
        let index = ports.iter().position(|port| port.number == number).unwrap_or_else(|| {
            ports.push(Port::new(number));
            ports.len() - 1
        });
        if ports[index].reading() != reading {
            self.poll.changed_at = context.now;
            self.log(Some(number), Some(LogMessage::Port(reading.clone())), context);
            self.enter(index, reading, context);
        }
    }
}
