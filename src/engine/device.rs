//! What is known of one device, and what events and jobs do to that. `schedule` decides when its jobs start.

use std::time::Duration;

use super::context::{Context, Mode};
use super::failing::{PERSISTENT, RACES};
use super::log::LogMessage;
use super::pacing::SM_REACTION;
use super::port::Port;
use super::ports::Ports;
use super::read_failures::{DevicePart, ReadFailures};
use super::repair::{Repair, Step};
use super::trap_limiter::TrapLimiter;
use super::writer::{Rewrite, Writer};
use crate::model::{
    Adapter, Answer, DeviceId, Fault, Identity, Job, LocalPort, Moment, PortError, PortNumber, PortState, Properties,
    Reply, SaError, Text, TrapError, Write, WriteError, earliest,
};
use crate::naming::Wanted;

/// Once a call to the card is so late, we cannot tell what has become of its ports.
pub(super) const OVERDUE: Duration = Duration::from_secs(3);

struct RunningWrite {
    write: Write,
    since: Moment,
    /// Other text has been seen on the card meanwhile.
    has_rival: bool,
}

pub(super) struct Device {
    pub identity: Identity,
    pub properties: Option<Properties>,
    pub writer: Writer,
    ports: Ports,
    read_failures: ReadFailures,
    /// Its driver has said that it takes no name.
    refuses_writes: bool,
    /// A card gets one write at a time, and one call that identifies it or reads its ports. A write does not wait
    /// for that call: it goes through RDMA netlink, which on older kernels one sick card blocks for all.
    writing: Option<RunningWrite>,
    reading_since: Option<Moment>,
    /// The SMI sub-device that has this card's QP0.
    smi: Option<Adapter>,
    /// `--once` writes the card again, when the SAs have said what they held before.
    awaits_restore: bool,
    /// Until then, a trap from the firmware may still be putting the SM right.
    quiet_until: Moment,
    limiter: TrapLimiter,
    /// Writes that changed the text, and those that did not.
    renames: u32,
    rewrites: u32,
}

/// What is known.
impl Device {
    pub fn new(identity: Identity, text: Result<Text, Fault>, context: &Context) -> Device {
        let mut read_failures = ReadFailures::default();
        if let Err(fault) = &text {
            read_failures.record(DevicePart::Text, fault.clone(), context.now);
        }
        Device {
            identity,
            properties: None,
            writer: Writer::new(text.unwrap_or_default()),
            ports: Ports::new(context.now),
            read_failures,
            refuses_writes: false,
            writing: None,
            reading_since: None,
            smi: None,
            awaits_restore: context.mode == Mode::Once,
            quiet_until: context.now,
            limiter: TrapLimiter::new(),
            renames: 0,
            rewrites: 0,
        }
    }

    pub fn adapter(&self) -> Option<Adapter> {
        Some(Adapter { identity: self.identity.clone(), properties: self.properties.clone()? })
    }

    /// What the card holds, unless that cannot be read.
    pub fn text(&self) -> Option<&Text> {
        self.read_failures.of(DevicePart::Text).is_none().then_some(&self.writer.text)
    }

    pub fn ports(&self) -> &[Port] {
        self.ports.as_slice()
    }

    pub fn read_failures(&self) -> &ReadFailures {
        &self.read_failures
    }

    pub fn renames_and_rewrites(&self) -> (u32, u32) {
        (self.renames, self.rewrites)
    }

    pub fn is_ethernet(&self) -> bool {
        self.properties.as_ref().is_some_and(Properties::is_ethernet)
    }

    pub fn is_board_internal(&self) -> bool {
        self.properties.as_ref().is_some_and(|properties| properties.is_board_internal)
    }

    /// Whether no SM of a cluster's fabric reads its name.
    fn is_off_fabric(&self) -> bool {
        self.is_ethernet() || self.is_board_internal()
    }

    pub fn is_sub_device(&self) -> bool {
        self.properties.as_ref().is_some_and(|properties| properties.is_sub_device)
    }

    pub fn may_be_sub_device(&self) -> bool {
        self.identity.shares_parent && self.properties.is_none()
    }

    /// Older Ethernet drivers fail a write with EIO, or take it and store nothing, where newer ones say so.
    pub fn is_read_only(&self) -> bool {
        let keeps_failing = self.writer.failing.as_ref().is_some_and(|failing| {
            failing.count >= PERSISTENT && matches!(failing.error, WriteError::NotStored | WriteError::Failed(_))
        });
        self.refuses_writes || self.is_off_fabric() && keeps_failing && !self.writer.is_contested()
    }

    /// Whether the card's name is ours to keep.
    pub fn is_managed(&self) -> bool {
        !self.refuses_writes && !self.is_sub_device() && self.writer.wanted != Wanted::Excluded
    }

    /// Whether we read its ports and ask their SAs.
    pub fn needs_verifying(&self, context: &Context) -> bool {
        let is_in_focus = context.focus.as_ref().is_none_or(|focus| focus.contains(&self.identity.name));
        self.is_managed() && is_in_focus && self.properties.is_some() && !self.is_off_fabric()
    }

    pub fn is_writing(&self) -> bool {
        self.writing.is_some()
    }

    /// When the oldest call that is still running began.
    pub fn busy_since(&self) -> Option<Moment> {
        earliest([self.reading_since, self.writing.as_ref().map(|running| running.since)])
    }

    pub fn awaits_restore(&self) -> bool {
        self.awaits_restore
    }

    pub fn quiet_until(&self) -> Moment {
        self.quiet_until
    }

    pub fn allows_traps_at(&self, traps: u32) -> Moment {
        self.limiter.allows_at(traps)
    }

    pub fn next_port_read(&self, context: &Context) -> Option<Moment> {
        let at = earliest([self.ports.read_due_at(), self.read_failures.retry_at(DevicePart::Ports)]);
        at.filter(|_| self.needs_verifying(context))
    }

    /// When the call that is running, or else the read of the ports that is due, will be overdue.
    pub fn overdue_at(&self, context: &Context) -> Option<Moment> {
        Some(earliest([self.busy_since(), self.next_port_read(context)])? + OVERDUE)
    }
}

/// Events.
impl Device {
    pub fn set_read_only(&mut self) {
        self.refuses_writes = true;
    }

    pub fn set_smi(&mut self, smi: Option<&Adapter>) {
        if smi != self.smi.as_ref() {
            self.smi = smi.cloned();
            self.ports.iter_mut().for_each(Port::retry_traps);
        }
    }

    pub fn recheck(&mut self, context: &Context) {
        self.ports.iter_mut().for_each(|port| port.recheck(context));
    }

    pub fn carrier_changed(&mut self, number: PortNumber, context: &Context) {
        self.ports.hasten(context.now);
        if let Some(port) = self.ports.find(number) {
            port.carrier_changed(context);
        }
    }

    /// The kernel has finished with some device, so what failed for a device's being in mid-change may work now.
    pub fn registered(&mut self, context: &Context) {
        if self.writer.failing.as_ref().is_some_and(|failing| failing.error == Fault::Unsettled.into()) {
            self.writer.retry_now();
        }
        self.read_failures.retry_now(context.now);
        self.ports.iter_mut().for_each(|port| port.retry_umad(context));
    }

    /// Reads the ports, and tries again at once whatever has failed.
    pub fn refresh(&mut self, now: Moment) {
        self.writer.retry_now();
        self.read_failures.retry_now(now);
        self.ports.hasten(now);
    }

    /// For `--once`: nothing waits, and nothing that we know is taken on trust.
    pub fn start_over(&mut self, context: &Context) {
        self.refresh(context.now);
        self.writer.end_pause(context.now);
        self.awaits_restore = true;
        self.ports.iter_mut().for_each(|port| port.start_over(context));
    }

    pub fn restart_slow_timers(&mut self, context: &mut Context) {
        self.ports.iter_mut().filter_map(Port::repair_mut).for_each(|repair| repair.restart_slow_timer(context));
    }

    /// If that is this card's SMI sub-device, firmware has been given other text behind the kernel's back.
    pub fn other_device_touched(&mut self, id: DeviceId, context: &mut Context) {
        if self.smi.as_ref().is_none_or(|smi| smi.identity.id != id) {
            return;
        }
        if self.is_managed() && !self.is_board_internal() && self.writer.rewrite != Some(Rewrite::Restore) {
            self.writer.request(Rewrite::Restore);
            self.log(None, LogMessage::WrittenThroughSubDevice, context);
        }
        self.recheck(context);
    }

    /// Takes in a fresh reading of the card. `is_touched` says that someone has written to it.
    pub fn read(&mut self, text: Result<Text, Fault>, is_touched: bool, context: &mut Context) {
        let text = match text {
            Ok(text) => text,
            // It has left its name, and a scan follows.
            Err(Fault::Unsettled) if self.text().is_some() => return,
            Err(fault) => {
                self.read_failed(DevicePart::Text, fault, context);
                return self.recheck(context);
            }
        };
        if let Some(RunningWrite { write, has_rival, .. }) = &mut self.writing {
            // Which write came last is settled when ours has ended.
            if text != write.text && text != self.writer.text && Some(&text) != write.variant.as_ref() {
                *has_rival = true;
                self.recheck(context);
            }
            return;
        }
        self.read_failures.clear(DevicePart::Text);
        if text != self.writer.text {
            self.writer.written_by_another(text);
            self.text_changed(context);
        } else if is_touched {
            self.writer.written_by_another(text);
            self.recheck(context);
        }
    }

    fn read_failed(&mut self, part: DevicePart, fault: Fault, context: &mut Context) {
        if self.read_failures.record(part, fault.clone(), context.now) {
            self.log(None, LogMessage::Unreadable(fault), context);
        }
    }

    fn text_changed(&mut self, context: &mut Context) {
        self.quiet_until = context.now + SM_REACTION;
        self.ports.iter_mut().for_each(|port| port.enter(port.reading(), context));
        self.ports().iter().for_each(|port| self.log_notable_wait(port.number(), context));
    }

    fn log_notable_wait(&self, number: PortNumber, context: &mut Context) {
        let repair = self.ports().iter().find(|port| port.number() == number).and_then(Port::repair);
        let Some(message) = repair.and_then(|repair| repair.notable_wait(context)) else { return };
        if self.writer.is_right(context) && !self.writer.is_contested() {
            self.log(Some(number), message, context);
        }
    }

    fn log(&self, port: Option<PortNumber>, message: LogMessage, context: &mut Context) {
        context.log(Some(&self.identity.name), port, message);
    }
}

/// The start and the end of each job.
impl Device {
    pub fn order_restore(&mut self, context: &Context) {
        self.awaits_restore = false;
        let keeps_name = self.properties.as_ref().is_some_and(|properties| properties.driver.keeps_name_in_firmware());
        if keeps_name && self.needs_verifying(context) && self.writer.is_right(context) {
            self.writer.request(Rewrite::Restore);
        }
    }

    /// A write is no job of the port's, and is left to the card's writer.
    pub fn start_step(&mut self, number: PortNumber, context: &mut Context) -> Option<Job> {
        let adapter = self.adapter()?;
        let port = self.ports.find(number)?;
        let local = LocalPort { adapter, number, attachment: port.repair()?.attachment() };
        match port.next()?.0 {
            Step::Ask => Some(Job::Ask(local, port.start_query(context)?)),
            Step::Trap => {
                port.start_trap(context);
                Some(Job::Trap(local, self.smi.clone()))
            }
            Step::Write => {
                self.writer.request(port.order_write(context));
                None
            }
        }
    }

    pub fn start_write(&mut self, write: Write, now: Moment) -> Job {
        self.writing = Some(RunningWrite { write: write.clone(), since: now, has_rival: false });
        Job::Write(self.identity.clone(), write)
    }

    pub fn start_identifying(&mut self, now: Moment) -> Job {
        self.reading_since = Some(now);
        Job::Identify(self.identity.clone())
    }

    pub fn start_port_read(&mut self, context: &Context) -> Option<Job> {
        let adapter = self.adapter()?;
        if self.overdue_at(context).is_some_and(|at| at <= context.now) {
            self.recheck(context);
        }
        self.ports.start_read();
        self.reading_since = Some(context.now);
        Some(Job::ReadPorts(adapter))
    }

    /// `text` was read after the job's end.
    pub fn finished(&mut self, reply: Reply, text: Result<Text, Fault>, context: &mut Context) {
        match reply {
            Reply::Identify(outcome) => self.identified(outcome, context),
            Reply::Write(outcome) => self.write_finished(outcome, context),
            Reply::ReadPorts(outcome) => self.ports_read(outcome, context),
            Reply::Ask(number, outcome) => self.query_finished(number, outcome, context),
            Reply::Trap(number, outcome) => self.trap_finished(number, outcome, context),
        }
        self.read(text, false, context);
        self.log_failing_write(context);
    }

    fn end_read(&mut self, context: &Context) {
        if self.reading_since.take().is_some_and(|since| since + OVERDUE <= context.now) {
            self.recheck(context);
        }
    }

    fn identified(&mut self, outcome: Result<Properties, Fault>, context: &mut Context) {
        self.end_read(context);
        let properties = match outcome {
            Ok(properties) => properties,
            Err(fault) => return self.read_failed(DevicePart::Properties, fault, context),
        };
        self.read_failures.clear(DevicePart::Properties);
        if self.properties.replace(properties).is_none() {
            self.ports = Ports::new(context.now);
            if self.is_sub_device() {
                self.log(None, LogMessage::SubDevice, context);
            }
        }
    }

    fn ports_read(&mut self, outcome: Result<Vec<(PortNumber, PortState)>, Fault>, context: &mut Context) {
        self.end_read(context);
        match (outcome, self.properties.as_ref().map(|properties| properties.driver)) {
            (Ok(readings), Some(driver)) => {
                if self.read_failures.clear(DevicePart::Ports) {
                    self.recheck(context);
                }
                for (number, reading) in readings {
                    if self.ports.read(number, &reading, driver, context) {
                        self.log(Some(number), LogMessage::Port(reading), context);
                        self.log_notable_wait(number, context);
                    }
                }
            }
            (Ok(_), None) => {}
            (Err(fault), _) => self.read_failed(DevicePart::Ports, fault, context),
        }
        self.ports.plan_next_read(context);
    }

    fn write_finished(&mut self, outcome: Result<(), WriteError>, context: &mut Context) {
        let Some(RunningWrite { write, since, has_rival }) = self.writing.take() else { return };
        // After a variant, the SM of another port may have read that, and missed the second trap.
        if has_rival || outcome.is_err() || since + OVERDUE <= context.now || write.variant.is_some() {
            self.recheck(context);
        }
        if outcome != Err(Fault::Unsettled.into()) {
            self.limiter.record(write.traps(), since, context.now);
        }
        match outcome {
            Ok(()) => self.written(write.text, since, context),
            Err(WriteError::ReadOnly) => {
                self.refuses_writes = true;
                self.log(None, LogMessage::ReadOnly, context);
            }
            Err(error) => self.writer.write_failed(error, since, context),
        }
    }

    fn written(&mut self, text: Text, started: Moment, context: &mut Context) {
        let is_new = text != self.writer.text;
        if let Some(message) = self.writer.written(text, started, context) {
            self.log(None, message, context);
        }
        self.awaits_restore = false;
        if is_new {
            self.renames = self.renames.saturating_add(1);
            self.text_changed(context);
        } else {
            self.rewrites = self.rewrites.saturating_add(1);
            self.quiet_until = context.now + SM_REACTION;
            self.ports.iter_mut().filter_map(Port::repair_mut).for_each(Repair::card_rewritten);
        }
    }

    /// It waits for the properties, which say whether a failing write is a fault at all.
    fn log_failing_write(&mut self, context: &mut Context) {
        let (is_off_fabric, is_read_only) = (self.is_off_fabric(), self.is_read_only());
        let is_undecided = self.properties.is_none() && self.read_failures.of(DevicePart::Properties).is_none();
        let Some(failing) = &mut self.writer.failing else { return };
        let excused = match failing.error {
            WriteError::Fault(Fault::Unsettled) => RACES,
            WriteError::NotStored | WriteError::Failed(_) if is_off_fabric => PERSISTENT - 1,
            // It may be a rival that is quicker than our read-back.
            WriteError::NotStored => 1,
            _ => 0,
        };
        if failing.count > excused && !is_undecided && !std::mem::replace(&mut failing.is_logged, true) {
            let failed = LogMessage::WriteFailed(failing.error.clone());
            self.log(None, if is_read_only { LogMessage::ReadOnly } else { failed }, context);
        }
    }

    fn query_finished(&mut self, number: PortNumber, outcome: Result<Answer<Text>, SaError>, context: &mut Context) {
        if outcome == Err(PortError::Moved.into()) {
            self.ports.hasten(context.now);
        }
        let Some(port) = self.ports.find(number) else { return };
        if let Some(message) = port.query_finished(outcome, &self.writer.text, context) {
            self.log(Some(number), message, context);
        }
    }

    fn trap_finished(&mut self, number: PortNumber, outcome: Result<(), TrapError>, context: &mut Context) {
        if outcome == Err(PortError::Moved.into()) {
            self.ports.hasten(context.now);
        }
        let Some(port) = self.ports.find(number) else { return };
        if let (Some(exchange), Ok(())) = (port.exchange(), &outcome) {
            self.limiter.record(1, exchange.since, context.now);
        }
        let Some(rewrite) = port.trap_finished(&outcome, context) else { return };
        self.writer.request(rewrite);
        if let (Rewrite::Notice, Err(error)) = (rewrite, outcome) {
            self.log(Some(number), LogMessage::CannotTrap(error), context);
        }
    }
}
