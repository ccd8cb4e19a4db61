//! Bringing one Active port's SM to agree with the card: ask, notify, ask again.
//!
//! A notice is whatever makes the SM read the card again: our own trap, or a write for firmware's trap.

use std::time::Duration;

use super::context::Context;
use super::log::LogMessage;
use super::pacing::Probes;
use super::size_hint::SizeHint;
use super::writer::Rewrite;
use crate::config::Verify;
use crate::model::{Answer, Attachment, Moment, PortError, QueryPlan, SaError, TRAP_GAP, Text, backoff};

/// Time for an SM to act on a trap, ours or the firmware's.
pub(super) const SM_REACTION: Duration = Duration::from_millis(500);
/// These come as quickly as OpenSM allows: the unluckiest port of a large, lossy fabric needs as many.
const QUICK_NOTICES: u32 = 7;
const NOTICE_BACKOFF: f64 = 1.25;
const LONGEST_GAP: Duration = Duration::from_secs(3600);
/// Traps for each write of the same text: ours may be vanishing in a firewall, or firmware may have lost the text.
const TRAPS_PER_REWRITE: u32 = 4;
/// Unanswered queries in a row that are put down to chance.
const CHANCE_MISSES: u32 = 2;
/// Notices sent without knowing what the SM holds, for each change of name or attachment.
const BLIND_NOTICES: u32 = 2;
const QUICK_MISSES: u32 = CHANCE_MISSES + BLIND_NOTICES;
/// A routine second look may be put off so many times before the first no longer counts.
const PATIENT_PROBES: u32 = 10;
/// A longer wait for a first answer is logged.
const NOTABLE_WAIT: Duration = Duration::from_secs(3);

/// What the SA last said.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Belief {
    /// It has not been asked, or there has been cause for doubt since.
    Unknown,
    Agrees {
        at: Moment,
    },
    Stale {
        holds: Text,
        at: Moment,
    },
    Unanswered {
        error: SaError,
        at: Moment,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Ask,
    /// A trap; or a write, where the port cannot send one.
    Notify,
    /// A write, since traps have not helped.
    Rewrite,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    Due(Step, Moment),
    /// Its query or its trap is under way.
    Running,
    /// There is no more to learn or to do, until the slow timer asks again.
    Resting(Option<Moment>),
}

/// The last answer that had a record. Unlike a belief, it outlasts doubt and silence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum LastRecord {
    None,
    Agreed,
    Stale,
}

/// Only the log goes by this.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Logged {
    PutOff,
    Agrees,
    Stale,
    Unverified,
}

#[derive(Default)]
pub(super) struct Retries {
    /// These two are since the SM last agreed.
    pub traps: u32,
    pub rewrites: u32,
    /// Unanswered queries in a row.
    misses: u32,
}

/// What a port has to work with.
#[derive(Clone, Copy)]
pub(super) struct Means {
    pub can_trap: bool,
    pub keeps_name_in_firmware: bool,
    pub is_virtual: bool,
    pub notified_at: Option<Moment>,
}

pub(super) enum Notice {
    Trap,
    Write(Rewrite),
}

pub(super) struct Check {
    pub at: Attachment,
    pub belief: Belief,
    pub phase: Phase,
    pub retries: Retries,
    last_record: LastRecord,
    asked_at: Option<Moment>,
    blind_notices: u32,
    /// The mean wait that the state of the SA calls for.
    pace: Duration,
    size_hint: SizeHint,
    probes: Probes,
    /// When the first of those came back.
    put_off_since: Option<Moment>,
    skip_probe_until: Moment,
    logged: Option<Logged>,
}

impl Check {
    pub fn new(at: Attachment, context: &Context) -> Check {
        let first_query = context.now + context.pacing().first_query(at);
        Check {
            at,
            belief: Belief::Unknown,
            phase: if context.duties.asks { Phase::Due(Step::Ask, first_query) } else { Phase::Resting(None) },
            retries: Retries::default(),
            last_record: LastRecord::None,
            asked_at: None,
            blind_notices: 0,
            pace: Duration::ZERO,
            size_hint: SizeHint::default(),
            probes: Probes::default(),
            put_off_since: None,
            skip_probe_until: Moment::BOOT,
            logged: None,
        }
    }

    pub fn notable_wait(&self, context: &Context) -> Option<LogMessage> {
        let wait = self.next()?.1.since(context.now);
        (wait > NOTABLE_WAIT).then_some(LogMessage::WaitsToAsk(wait))
    }

    /// Starts afresh, except that a repair which is under way will still count as one.
    pub fn start_over(&mut self, context: &Context) {
        let last_record = if self.last_record == LastRecord::Stale { LastRecord::Stale } else { LastRecord::None };
        *self = Check { last_record, logged: self.logged, ..Check::new(self.at, context) };
    }

    pub fn next(&self) -> Option<(Step, Moment)> {
        match self.phase {
            Phase::Due(step, at) => Some((step, at)),
            Phase::Resting(until) => Some((Step::Ask, until?)),
            Phase::Running => None,
        }
    }

    /// All looks as before, but something has happened after which the SM may differ.
    pub fn recheck(&mut self, context: &Context) {
        if matches!(self.belief, Belief::Agrees { .. }) {
            self.belief = Belief::Unknown;
        }
        if self.phase == Phase::Running || !context.duties.asks {
            return;
        }
        let soon = context.now + context.pacing().first_query(self.at).max(SM_REACTION);
        // However often there is cause, the SA hears of it only so often.
        let soon = self.asked_at.map_or(soon, |asked_at| soon.max(asked_at + TRAP_GAP));
        match self.next() {
            Some((step, at)) if at <= soon => self.phase = Phase::Due(step, at),
            _ => self.phase = Phase::Due(Step::Ask, soon),
        }
    }

    /// The cable may lead to another fabric now, which has not earned the old one's long waits.
    pub fn forget_back_off(&mut self) {
        self.retries = Retries::default();
    }

    /// Firmware's trap may have done the job of a notice that is due, and a notice needs a fresh answer.
    pub fn card_rewritten(&mut self) {
        if let (Phase::Due(Step::Notify | Step::Rewrite, at), Belief::Stale { .. }) = (self.phase, &self.belief) {
            self.phase = Phase::Due(Step::Ask, at);
        }
    }

    pub fn start_query(&mut self, context: &Context) -> QueryPlan {
        self.phase = Phase::Running;
        let probe_limit =
            if context.now < self.skip_probe_until { None } else { context.pacing().probe_limit(self.at, self.probes) };
        QueryPlan { probe_limit, resends: self.retries.misses == 0 }
    }

    pub fn start_notice(&mut self, step: Step, means: Means) -> Notice {
        if !matches!(self.belief, Belief::Stale { .. }) {
            self.blind_notices += 1;
        }
        self.phase = Phase::Running;
        if step == Step::Notify && means.can_trap {
            self.retries.traps = self.retries.traps.saturating_add(1);
            return Notice::Trap;
        }
        Notice::Write(self.count_rewrite(means))
    }

    /// Counts a write in place of the trap that could not be sent.
    pub fn trap_refused(&mut self, means: Means) -> Rewrite {
        self.retries.traps = self.retries.traps.saturating_sub(1);
        self.count_rewrite(means)
    }

    fn count_rewrite(&mut self, means: Means) -> Rewrite {
        self.retries.rewrites = self.retries.rewrites.saturating_add(1);
        if self.retries.rewrites > 1 && means.keeps_name_in_firmware {
            Rewrite::NoticeByVariant
        } else {
            Rewrite::Notice
        }
    }

    /// Plans the query that shows whether a notice worked.
    pub fn notified(&mut self, means: Means, context: &mut Context) {
        let is_early = self.retries.traps <= 1 && self.retries.rewrites <= if means.can_trap { 1 } else { 2 };
        if self.retries.misses > 0 {
            self.wait_out_silence(context);
        } else if is_early || context.is_hurried {
            self.ask_after(SM_REACTION, context);
        } else {
            self.ask_after(self.notice_allowed_at(means).since(context.now), context);
        }
    }

    /// Whether `answer` would end a repair.
    pub fn is_repaired_by(&self, answer: &Answer<Text>, card: &Text) -> bool {
        self.last_record == LastRecord::Stale && answer.record == *card
    }

    pub fn answered(
        &mut self,
        answer: Answer<Text>,
        card: &Text,
        means: Means,
        context: &mut Context,
    ) -> Option<LogMessage> {
        let at = context.now;
        self.asked_at = Some(at);
        self.retries.misses = 0;
        self.put_off_since = None;
        self.size_hint.record_answer(&answer);
        let probes = std::mem::take(&mut self.probes);
        self.pace = context.pacing().wait_after_answer(answer.round_trip, probes);
        self.skip_probe_until = at + context.pacing().skips_probes_for(answer.round_trip, probes);
        if answer.record == *card {
            (self.belief, self.last_record) = (Belief::Agrees { at }, LastRecord::Agreed);
            self.retries = Retries::default();
            self.rest(context);
            return self.log(Logged::Agrees, LogMessage::Agrees(answer.record));
        }
        (self.belief, self.last_record) = (Belief::Stale { holds: answer.record.clone(), at }, LastRecord::Stale);
        if !context.duties.mends {
            self.rest(context);
            return None;
        }
        // A notice only ever follows a fresh answer, so that a slow SM gets none that it does not need.
        let allowed_at = self.notice_allowed_at(means);
        if self.is_rewrite_due(means) {
            self.phase = Phase::Due(Step::Rewrite, at);
        } else if allowed_at <= at {
            self.phase = Phase::Due(Step::Notify, at);
        } else {
            self.ask_after(allowed_at.since(at), context);
        }
        self.log(Logged::Stale, LogMessage::Stale(answer.record))
    }

    /// After the first trap; or after the fourth, where a write costs a sweep and firmware has no text to lose.
    fn is_rewrite_due(&self, means: Means) -> bool {
        let first_after = if means.keeps_name_in_firmware { 1 } else { TRAPS_PER_REWRITE };
        self.retries.traps >= self.retries.rewrites.saturating_mul(TRAPS_PER_REWRITE).saturating_add(first_after)
    }

    pub fn unanswered(&mut self, error: SaError, means: Means, context: &mut Context) -> Option<LogMessage> {
        let at = context.now;
        self.asked_at = Some(at);
        if let SaError::LongQueue(round_trip) = error {
            return self.put_off(round_trip, context);
        }
        let error = if error == SaError::NoRecord && means.is_virtual { SaError::VirtualPort } else { error };
        self.belief = Belief::Unanswered { error: error.clone(), at };
        if error == SaError::VirtualPort {
            self.rest(context);
            return None;
        }
        // A first silence has been met twice, since the inquiry resends.
        let was_resent = self.retries.misses == 0 && matches!(error, SaError::Silent | SaError::Ignored);
        self.retries.misses = self.retries.misses.saturating_add(if was_resent { 2 } else { 1 });
        self.pace = context.pacing().wait_after_silence(self.at);
        let misses = self.retries.misses;
        // Once the SM has agreed, silence is no reason to send a notice.
        let may_notify =
            self.last_record != LastRecord::Agreed && self.blind_notices + self.notices_seen() < BLIND_NOTICES;
        if !context.duties.mends && (is_lasting(&error) || misses >= CHANCE_MISSES) {
            self.rest(context);
        } else if misses > CHANCE_MISSES && may_notify {
            self.phase = Phase::Due(Step::Notify, self.notice_allowed_at(means).max(at));
        } else {
            self.wait_out_silence(context);
        }
        if misses < CHANCE_MISSES { None } else { self.log(Logged::Unverified, LogMessage::Unverified(error)) }
    }

    /// Notices that followed a stale answer. They make blind ones as needless as other blind ones do.
    fn notices_seen(&self) -> u32 {
        self.retries.traps.saturating_add(self.retries.rewrites).saturating_sub(self.blind_notices)
    }

    fn put_off(&mut self, round_trip: Duration, context: &mut Context) -> Option<LogMessage> {
        self.probes.record(round_trip);
        self.size_hint.record_probe(round_trip);
        let wait = context.pacing().wait_after_probe(self.at, self.probes, context.random.f64()).max(SM_REACTION);
        self.phase = Phase::Due(Step::Ask, context.now + wait);
        let whole_wait = (context.now + wait).since(*self.put_off_since.get_or_insert(context.now));
        match self.belief {
            Belief::Stale { .. } => return None,
            Belief::Agrees { .. } if self.probes.slow <= PATIENT_PROBES => return None,
            // Nothing has shown a queue yet.
            Belief::Unknown if self.probes.slow == 0 => {}
            _ => self.belief = Belief::Unanswered { error: SaError::LongQueue(round_trip), at: context.now },
        }
        if whole_wait > NOTABLE_WAIT { self.log(Logged::PutOff, LogMessage::PutOff(round_trip, wait)) } else { None }
    }

    fn wait_out_silence(&mut self, context: &mut Context) {
        let misses = self.retries.misses;
        let delay = match &self.belief {
            _ if misses < QUICK_MISSES => backoff(Duration::from_secs(1), 3.0, misses - 1, LONGEST_GAP),
            Belief::Unanswered { error, .. } if is_lasting(error) => return self.rest(context),
            _ => backoff(Duration::from_secs(60), 3.0, misses - QUICK_MISSES, LONGEST_GAP),
        };
        let delay = context.jitter(delay);
        self.ask_after(delay, context);
    }

    fn notice_allowed_at(&self, means: Means) -> Moment {
        let notices = self.retries.traps.max(self.retries.rewrites);
        let gap = backoff(TRAP_GAP, NOTICE_BACKOFF, notices.saturating_sub(QUICK_NOTICES), LONGEST_GAP);
        means.notified_at.map_or(Moment::BOOT, |at| at + gap)
    }

    /// Plans a query after `delay`, or later if the SA was slow.
    fn ask_after(&mut self, delay: Duration, context: &mut Context) {
        // Spread from zero, so that load builds gradually and the next hosts to ask see it in time.
        let wait = delay.max(self.pace.mul_f64(2.0 * context.random.f64()));
        self.phase = Phase::Due(Step::Ask, context.now + wait);
    }

    /// Asks at the end of the slow timer, if that is on.
    pub fn rest(&mut self, context: &mut Context) {
        let interval = match context.settings.verify {
            _ if !context.duties.repeats => None,
            Verify::Never => None,
            Verify::BySize => Some(self.size_hint.verify_interval(self.at)),
            Verify::Every(interval) => Some(interval),
        };
        let delay = interval.map(|interval| context.jitter(interval) + context.pacing.first_query(self.at));
        self.phase = Phase::Resting(delay.map(|delay| context.now + delay));
    }

    fn log(&mut self, what: Logged, message: LogMessage) -> Option<LogMessage> {
        (self.logged.replace(what) != Some(what)).then_some(message)
    }
}

/// Whether the SA will most likely fail the same way for as long as the port stays as it is.
fn is_lasting(error: &SaError) -> bool {
    matches!(
        error,
        SaError::Ignored
            | SaError::NoRecord
            | SaError::Unsupported
            | SaError::Rejected(_)
            | SaError::Port(PortError::NoUmad | PortError::NotRoot)
    )
}
