//! What is known of one device, and what events do to that. `schedule` starts its jobs, and `replies` ends them.

use std::time::Duration;

use super::check::SM_REACTION;
use super::context::Context;
use super::failing::Failing;
use super::log::LogMessage;
use super::port::Port;
use super::port_poll::{PortPoll, Ports};
use super::trap_limiter::TrapLimiter;
use super::writer::{Rewrite, Writer};
use crate::model::{
    Adapter, Fault, Identity, Moment, PortNumber, PortState, Properties, Text, Write, WriteError, earliest,
};
use crate::naming::Wanted;

/// Once a call to the card is so late, we cannot tell what has become of its ports.
pub(super) const OVERDUE: Duration = Duration::from_secs(3);
/// So many failures in a row are not chance.
pub(super) const PERSISTENT: u32 = 3;
/// So many, some ten seconds' worth, are put down to a device's start-up.
pub(super) const RACES: u32 = 9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Access {
    Writable,
    ReadOnly,
    SubDevice,
}

pub(super) struct RunningWrite {
    pub write: Write,
    pub since: Moment,
    /// Other text has been seen on the card meanwhile.
    pub has_rival: bool,
}

pub(super) struct Device {
    pub identity: Identity,
    pub properties: Option<Properties>,
    /// Why the properties or the text could not be read. Identifying the device again reads both.
    pub unreadable: Option<Failing<Fault>>,
    /// Whether the last read of the text worked.
    pub has_text: bool,
    pub writer: Writer,
    pub access: Access,
    pub ports: Ports,
    pub poll: PortPoll,
    /// A card gets one write at a time, and one call that identifies it or reads its ports. A write does not wait
    /// for that call: it goes through RDMA netlink, which on older kernels one sick card blocks for all.
    pub writing: Option<RunningWrite>,
    pub reading_since: Option<Moment>,
    /// The SMI sub-device that has this card's QP0.
    pub smi: Option<Adapter>,
    /// Since when the card has needed a write.
    pub wrong_since: Option<Moment>,
    pub renames: u32,
    pub rewrites: u32,
    /// A repair writes the card again, once the SAs have said what they held before.
    pub awaits_restore: bool,
    /// Until then, a trap from the firmware may still be putting the SM right.
    pub written_until: Moment,
    pub limiter: TrapLimiter,
}

impl Device {
    pub fn new(identity: Identity, text: Result<Text, Fault>, context: &Context) -> Device {
        let now = context.now;
        Device {
            identity,
            properties: None,
            unreadable: text.clone().err().map(|fault| Failing::after(None, fault, now)),
            has_text: text.is_ok(),
            writer: Writer::new(text.unwrap_or_default()),
            access: Access::Writable,
            ports: Ports::Unread,
            poll: PortPoll::new(now),
            writing: None,
            reading_since: None,
            smi: None,
            wrong_since: None,
            renames: 0,
            rewrites: 0,
            awaits_restore: context.is_hurried,
            written_until: now,
            limiter: TrapLimiter::new(),
        }
    }

    pub fn adapter(&self) -> Option<Adapter> {
        Some(Adapter { identity: self.identity.clone(), properties: self.properties.clone()? })
    }

    pub fn ports(&self) -> &[Port] {
        self.ports.as_slice()
    }

    pub fn ports_mut(&mut self) -> &mut [Port] {
        self.ports.as_mut_slice()
    }

    pub fn is_ethernet(&self) -> bool {
        self.properties.as_ref().is_some_and(Properties::is_ethernet)
    }

    pub fn is_board_internal(&self) -> bool {
        self.properties.as_ref().is_some_and(|properties| properties.is_board_internal)
    }

    /// Whether no fabric's SM reads its name.
    pub fn is_off_fabric(&self) -> bool {
        self.is_ethernet() || self.is_board_internal()
    }

    /// Older Ethernet drivers fail a write with EIO, or take it and store nothing, where newer ones say so.
    pub fn is_read_only(&self) -> bool {
        let keeps_failing = self.writer.failing.as_ref().is_some_and(|failing| {
            failing.count >= PERSISTENT && matches!(failing.error, WriteError::NotStored | WriteError::Failed(_))
        });
        self.access == Access::ReadOnly || self.is_off_fabric() && keeps_failing && !self.writer.is_contested()
    }

    /// Whether the card's name is ours to keep.
    pub fn is_tended(&self) -> bool {
        self.access == Access::Writable && self.writer.wanted != Wanted::Excluded
    }

    /// When the oldest call that is still running began.
    pub fn busy_since(&self) -> Option<Moment> {
        earliest([self.reading_since, self.writing.as_ref().map(|running| running.since)])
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
            self.poll.hasten(now);
        }
    }

    pub fn recheck(&mut self, context: &Context) {
        self.ports_mut().iter_mut().for_each(|port| port.recheck(context));
    }

    /// Somebody has asked for a repair: nothing waits, and nothing that we know is taken on trust.
    pub fn hurry(&mut self, context: &Context) {
        self.retry_now(false, context.now);
        self.poll.hasten(context.now);
        self.writer.end_pause(context.now);
        self.awaits_restore = true;
        self.ports_mut().iter_mut().for_each(|port| port.start_over(context));
    }

    /// Firmware has been given other text behind the kernel's back.
    pub fn written_through_sub_device(&mut self, context: &mut Context) {
        if self.is_tended() && self.writer.rewrite != Some(Rewrite::Restore) {
            self.writer.request(Rewrite::Restore);
            self.log(None, Some(LogMessage::WrittenThroughSubDevice), context);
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
        if let Some(RunningWrite { write, has_rival, .. }) = &mut self.writing {
            // Which write came last is settled when ours has ended.
            if text != write.text && text != self.writer.text && Some(&text) != write.variant.as_ref() {
                *has_rival = true;
                self.recheck(context);
            }
            return;
        }
        if !std::mem::replace(&mut self.has_text, true) && self.properties.is_some() {
            self.unreadable = None;
        }
        if text != self.writer.text {
            self.writer.written_by_another(text);
            self.text_changed(context);
        } else if is_touched {
            self.writer.written_by_another(text);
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

    pub fn fail_to_read(&mut self, fault: Fault, context: &mut Context) {
        let mut failing = Failing::after(self.unreadable.take(), fault, context.now);
        let excused = if failing.error == Fault::Unsettled { RACES } else { PERSISTENT };
        if failing.count > excused && !std::mem::replace(&mut failing.is_logged, true) {
            self.log(None, Some(LogMessage::Unreadable(failing.error.clone())), context);
        }
        self.unreadable = Some(failing);
    }

    pub fn text_changed(&mut self, context: &mut Context) {
        self.written_until = context.now + SM_REACTION;
        for index in 0..self.ports().len() {
            self.enter(index, self.ports()[index].reading(), context);
        }
    }

    pub fn enter(&mut self, index: usize, reading: PortState, context: &mut Context) {
        let port = &mut self.ports_mut()[index];
        port.enter(reading, context);
        let (number, wait) = (port.number, port.check().and_then(|check| check.notable_wait(context)));
        if self.writer.is_right(context) && !self.writer.is_contested() {
            self.log(Some(number), wait, context);
        }
    }

    pub fn log(&self, port: Option<PortNumber>, message: Option<LogMessage>, context: &mut Context) {
        if let Some(message) = message {
            context.log(Some(&self.identity.name), port, message);
        }
    }

    pub fn needs_port_reads(&self, context: &Context) -> bool {
        let is_wanted = context.duties.asks && self.is_tended();
        let is_in_focus = context.focus.is_empty() || context.focus.contains(&self.identity.name);
        is_wanted && is_in_focus && self.properties.is_some() && !self.is_off_fabric()
    }
}
