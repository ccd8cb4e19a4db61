//! Keeping the wanted text on one card, against races, errors and other writers.

use std::time::Duration;

use super::context::{Context, Mode};
use super::failing::Failing;
use super::log::LogMessage;
use crate::model::{Fault, Moment, TRAP_GAP, Text, Write, WriteError, backoff};
use crate::naming::{Wanted, description, quality};

/// The pause after a write doubles from this while writes keep being needed: 8 fit in 20 s.
const FIRST_PAUSE: Duration = Duration::from_millis(100);
/// Short enough to be right within a minute of a fight's end.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// With no write needed for this long after a pause, the next one is immediate again.
const CALM: Duration = Duration::from_secs(10);
/// So many overwrites without a calm between them are a fight.
const FIGHT: u32 = 3;

/// Why the text that the card shows is to be written again. A later one wins over an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rewrite {
    /// For the trap that firmware sends. If it fails, the port will ask for another.
    Notice,
    /// The same, by way of other text.
    NoticeByVariant,
    /// Firmware may hold other text than the kernel's copy shows.
    Restore,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum OtherWrite {
    /// It may be as old as the card, which could not be read before.
    FirstReading,
    Harmless,
    OverOurName,
}

pub(super) struct Writer {
    /// The kernel's copy, as it was last read.
    pub text: Text,
    pub wanted: Wanted,
    pub failing: Option<Failing<WriteError>>,
    pub rewrite: Option<Rewrite>,
    /// These are ours to replace, even with `mend` off. As a rule it is the last text that was both wanted and on the card.
    pub own_texts: Vec<Text>,
    /// A write by another program, which the names have yet to be planned for.
    other_write: Option<OtherWrite>,
    /// Writes and overwrites since the last calm.
    writes: u32,
    overwrites: u32,
    paused_until: Moment,
}

impl Writer {
    pub fn new(text: Text) -> Writer {
        Writer {
            text,
            wanted: Wanted::AwaitingProperties,
            failing: None,
            rewrite: None,
            own_texts: Vec::new(),
            other_write: None,
            writes: 0,
            overwrites: 0,
            paused_until: Moment::AT_ONCE,
        }
    }

    pub fn want(&mut self, wanted: Wanted) {
        if wanted != self.wanted {
            self.wanted = wanted;
            self.retry_now();
        }
        self.notice_own_text();
    }

    fn notice_own_text(&mut self) {
        if self.holds_wanted() {
            self.claim_text();
        }
    }

    pub fn claim_text(&mut self) {
        if !self.is_owned() {
            self.own_texts.push(self.text.clone());
        }
    }

    fn is_owned(&self) -> bool {
        self.own_texts.contains(&self.text)
    }

    /// The texts of ours that the card may hold. A write of the wanted one may be under way.
    pub fn texts_to_remember(&self) -> impl Iterator<Item = Text> {
        let wanted = self.wanted.text().filter(|wanted| !self.own_texts.contains(wanted));
        self.own_texts.iter().cloned().chain(wanted)
    }

    pub fn pause_until(&mut self, at: Moment) {
        self.paused_until = self.paused_until.max(at);
    }

    pub fn retry_now(&mut self) {
        if let Some(failing) = &mut self.failing {
            failing.retry_at = Moment::AT_ONCE;
        }
    }

    pub fn end_pause(&mut self, now: Moment) {
        self.paused_until = self.paused_until.min(now);
    }

    fn holds_wanted(&self) -> bool {
        matches!(&self.wanted, Wanted::Text(wanted) if wanted.matches(&self.text))
    }

    /// Whether the card holds another program's name, which `mend = false` leaves there.
    pub fn yields(&self, context: &Context) -> bool {
        self.wanted != Wanted::Excluded && self.keeps_text(context)
    }

    /// The same, whatever the rules say of the card.
    pub fn keeps_text(&self, context: &Context) -> bool {
        if context.settings.mend || self.is_owned() {
            return false;
        }
        // A worker that was killed between the two writes of a notice leaves this.
        let is_own_variant =
            self.wanted.text().is_some_and(|wanted| description::harmless_variant(&wanted) == self.text);
        !is_own_variant && !quality::is_nameless(&self.text, &context.settings.placeholders)
    }

    /// Whether the card's text is the one that SMs should hold.
    pub fn is_right(&self, context: &Context) -> bool {
        self.holds_wanted() || self.yields(context)
    }

    pub fn is_contested(&self) -> bool {
        self.overwrites >= FIGHT
    }

    pub fn request(&mut self, rewrite: Rewrite) {
        self.rewrite = self.rewrite.max(Some(rewrite));
    }

    /// What should be written, and the earliest time for it.
    pub fn next_write(&self, context: &Context) -> Option<(Write, Moment)> {
        let write = match (&self.wanted, self.rewrite, self.is_right(context)) {
            (Wanted::Text(wanted), _, false) => Write { text: wanted.to_text(), variant: None },
            (_, Some(Rewrite::NoticeByVariant), true) => {
                Write { text: self.text.clone(), variant: Some(description::harmless_variant(&self.text)) }
            }
            (_, Some(_), true) => Write { text: self.text.clone(), variant: None },
            _ => return None,
        };
        let retry_at = self.failing.as_ref().map_or(Moment::AT_ONCE, |failing| failing.retry_at);
        Some((write, self.paused_until.max(retry_at)))
    }

    /// Takes in a write that was not ours, be it of the text that the card had.
    pub fn written_by_another(&mut self, text: Text) {
        let is_change = text != self.text;
        let write = if self.text == Text::default() {
            OtherWrite::FirstReading
        } else if is_change && self.holds_wanted() {
            OtherWrite::OverOurName
        } else {
            OtherWrite::Harmless
        };
        self.other_write = self.other_write.max(Some(write));
        if is_change {
            self.text = text;
            self.own_texts.retain(|own| *own == self.text);
            self.notice_own_text();
            // Whoever wrote it has put it into firmware.
            self.rewrite = None;
        }
    }

    /// The names must then be planned again, since they can depend on what it wrote.
    pub fn has_other_write(&self) -> bool {
        self.other_write.is_some()
    }

    pub fn was_just_written(&self) -> bool {
        self.other_write > Some(OtherWrite::FirstReading)
    }

    /// While no daemon ran, or the card was away. A write that we see ends our claim to the earlier texts.
    pub fn was_written_unseen(&self) -> bool {
        !self.own_texts.is_empty() && !self.is_owned()
    }

    /// Once the names have been planned, tells what comes of that write.
    pub fn review_other_write(&mut self, context: &mut Context) -> Option<LogMessage> {
        if self.other_write.take() != Some(OtherWrite::OverOurName) || self.holds_wanted() {
            return None;
        }
        self.forget_if_calm(context.now, context);
        self.overwrites = self.overwrites.saturating_add(1);
        context.counters.overwrites += 1;
        match self.overwrites {
            _ if self.yields(context) => Some(LogMessage::Yielded(self.text.clone())),
            ..FIGHT => Some(LogMessage::Overwritten(self.text.clone())),
            FIGHT => Some(LogMessage::Contested(self.text.clone())),
            _ => None,
        }
    }

    /// Takes in a write that began at `started` and that the card accepted.
    pub fn written(&mut self, text: Text, started: Moment, context: &mut Context) -> Option<LogMessage> {
        self.pause(started, context);
        context.counters.writes += 1;
        self.rewrite = None;
        self.failing = None;
        let was = std::mem::replace(&mut self.text, text);
        if was == self.text {
            return None;
        }
        self.own_texts = vec![self.text.clone()];
        (!self.is_contested()).then(|| LogMessage::Named { text: self.text.clone(), was })
    }

    pub fn write_failed(&mut self, error: WriteError, started: Moment, context: &Context) {
        if self.rewrite != Some(Rewrite::Restore) {
            self.rewrite = None;
        }
        if error != WriteError::Fault(Fault::Unsettled) {
            self.pause(started, context);
        }
        let mut failing = Failing::after(self.failing.take(), error, context.now);
        // A rival that is quicker than our read-back looks just like a card that stores nothing.
        if failing.error == WriteError::NotStored && self.is_contested() {
            failing.retry_at = Moment::AT_ONCE;
            failing.is_logged = true;
        }
        self.failing = Some(failing);
    }

    fn pause(&mut self, started: Moment, context: &Context) {
        self.forget_if_calm(started, context);
        // Somebody waits for a repair by hand, which may need a second write.
        let longest = if context.mode == Mode::Once { TRAP_GAP } else { LONGEST_PAUSE };
        self.paused_until = context.now + backoff(FIRST_PAUSE, 2.0, self.writes, longest);
        self.writes = self.writes.saturating_add(1);
    }

    fn forget_if_calm(&mut self, at: Moment, context: &Context) {
        if at > self.paused_until + CALM {
            (self.writes, self.overwrites) = (0, 0);
            self.paused_until = context.now;
        }
    }
}
