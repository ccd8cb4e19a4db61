//! Keeping the wanted text on one card, against races, errors and other writers.

use std::time::Duration;

use super::Mode;
use super::context::{Context, Level};
use super::job::Failure;
use super::pacing::backoff;
use crate::naming::{Description, Wanted};
use crate::text::Text;
use crate::time::Moment;

/// The pause after a write doubles from this while writes keep being needed: 8 fit in 20 s.
const FIRST_PAUSE: Duration = Duration::from_millis(100);
/// Short enough to be right within a minute of a fight's end.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// With no write needed for this long after a pause, the next one is immediate again.
const CALM: Duration = Duration::from_secs(10);
const FIRST_RETRY: Duration = Duration::from_millis(20);
const LONGEST_RETRY: Duration = Duration::from_secs(300);
/// So many retries, some ten seconds' worth, are put down to a device's start-up.
const RACES: u32 = 9;
/// So many overwrites without a calm between them are a fight.
const FIGHT: u32 = 3;

pub(super) struct Card {
    pub text: Text,
    pub wanted: Wanted,
    /// Why the last write failed.
    pub failure: Option<Failure>,
    /// The card has held the wanted text, so any other text is someone else's doing.
    claimed: bool,
    /// A port wants the same text written again, for the trap that firmware sends.
    rewrite: bool,
    /// How many times in a row it failed so.
    failures: u32,
    retry_at: Moment,
    /// Writes and overwrites since the last calm.
    writes: u32,
    overwrites: u32,
    paused_until: Moment,
}

impl Card {
    pub fn new(text: Text) -> Card {
        Card {
            text,
            wanted: Wanted::AwaitingHost,
            failure: None,
            claimed: false,
            rewrite: false,
            failures: 0,
            retry_at: Moment::default(),
            writes: 0,
            overwrites: 0,
            paused_until: Moment::default(),
        }
    }

    pub fn want(&mut self, wanted: Wanted) {
        if wanted != self.wanted {
            self.wanted = wanted;
            self.claimed = self.holds_wanted();
            self.rewrite = false;
            self.retry_now();
        }
    }

    /// Takes whatever the card holds as written after our name.
    pub fn assume_claimed(&mut self) {
        self.claimed = true;
    }

    pub fn is_claimed(&self) -> bool {
        self.claimed
    }

    pub fn retry_now(&mut self) {
        self.retry_at = Moment::default();
    }

    pub fn holds_wanted(&self) -> bool {
        matches!(&self.wanted, Wanted::Text(wanted) if wanted.matches(&self.text))
    }

    /// Whether the card's text is the one that SMs should hold.
    pub fn is_right(&self, context: &Context) -> bool {
        self.holds_wanted() || (self.claimed && !context.settings.mend && matches!(self.wanted, Wanted::Text(_)))
    }

    pub fn is_contested(&self) -> bool {
        self.overwrites >= FIGHT
    }

    pub fn request_rewrite(&mut self) {
        self.rewrite = true;
    }

    /// The text that should be written, and the earliest time for it.
    pub fn next_write(&self, context: &Context) -> Option<(Description, Moment)> {
        let text = match &self.wanted {
            _ if context.mode == Mode::Observe => return None,
            Wanted::Text(wanted) if !self.is_right(context) => wanted.clone(),
            Wanted::Text(_) if self.rewrite => Description::from_text(&self.text)?,
            _ => return None,
        };
        Some((text, self.paused_until.max(self.retry_at)))
    }

    /// Takes in text that appeared on the card without a write of ours.
    pub fn changed(&mut self, text: Text, device: &Text, context: &mut Context) {
        let was_ours = self.holds_wanted();
        self.text = text;
        self.claimed |= self.holds_wanted();
        if !was_ours {
            return;
        }
        self.forget_if_calm(context.now, context);
        self.overwrites += 1;
        context.counters.overwrites += 1;
        let (text, author) = (&self.text, likely_author(&self.text));
        let (level, message) = match self.overwrites {
            _ if !context.settings.mend => {
                (Level::Info, format!("{author} wrote \"{text}\"; mend is off, so it stays"))
            }
            ..FIGHT => (Level::Info, format!("{author} wrote \"{text}\"; writing our name again")),
            FIGHT => (
                Level::Warning,
                format!("{author} keeps writing \"{text}\"; backing off. Stop that program, or set mend = false"),
            ),
            _ => return,
        };
        context.note(level, Some(device), None, message);
    }

    /// Takes in a write that began at `started` and that the card accepted.
    pub fn written(&mut self, written: &Description, started: Moment, device: &Text, context: &mut Context) {
        self.pause(started, context);
        context.counters.writes += 1;
        if !written.matches(&self.text) && !self.is_contested() {
            let message = format!("named \"{written}\" (was \"{}\")", self.text);
            context.note(Level::Info, Some(device), None, message);
        }
        self.text = Text::new(written.as_str());
        self.claimed = self.holds_wanted();
        self.rewrite = false;
        self.failure = None;
        self.failures = 0;
    }

    pub fn write_failed(&mut self, failure: Failure, started: Moment, device: &Text, context: &mut Context) {
        // A rewrite is only a nudge, and the port will ask for another.
        self.rewrite = false;
        if failure != Failure::Unsettled {
            self.pause(started, context);
        }
        if self.failure.as_ref() != Some(&failure) {
            self.failures = 0;
        }
        // A rival that is quicker than our read-back looks just like a card that stores nothing.
        let may_be_rival = failure == Failure::NotStored;
        let excused = if failure == Failure::Unsettled { RACES } else { may_be_rival.into() };
        if self.failures == excused && !(may_be_rival && self.is_contested()) {
            context.note(Level::Warning, Some(device), None, format!("cannot write the name: {failure}"));
        }
        if !may_be_rival {
            self.retry_at = context.now + backoff(FIRST_RETRY, 2.0, self.failures, LONGEST_RETRY);
        }
        self.failures = self.failures.saturating_add(1);
        self.failure = Some(failure);
    }

    fn pause(&mut self, started: Moment, context: &Context) {
        self.forget_if_calm(started, context);
        self.paused_until = context.now + backoff(FIRST_PAUSE, 2.0, self.writes, LONGEST_PAUSE);
        self.writes = self.writes.saturating_add(1);
    }

    fn forget_if_calm(&mut self, at: Moment, context: &Context) {
        if at > self.paused_until + CALM {
            (self.writes, self.overwrites) = (0, 0);
            self.paused_until = context.now;
        }
    }
}

fn likely_author(text: &Text) -> &'static str {
    let text = text.to_string_lossy();
    let is_openibd_style = text.rsplit_once(" HCA-").is_some_and(|(_, number)| number.parse::<u32>().is_ok());
    if is_openibd_style {
        "another program (probably openibd)"
    } else if text.ends_with('\n') {
        "another program (probably an echo in rc.local or another script)"
    } else {
        "another program"
    }
}
