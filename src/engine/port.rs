//! Bringing one port's SM to agree with the card: ask, notify, ask again.

use std::time::Duration;

use super::Mode;
use super::context::{Context, Level};
use super::job::{Failure, Link, Outcome, PortState, Reply, Task};
use super::noise::TRAP_GAP;
use super::pacing::backoff;
use crate::ids::PortNumber;
use crate::text::Text;
use crate::time::Moment;

/// Time for an SM to act on a trap, ours or the firmware's.
pub(super) const SM_REACTION: Duration = Duration::from_millis(500);
/// Gentle, so that the unluckiest port of a lossy fabric still gets a dozen tries in four minutes.
const NOTICE_BACKOFF: f64 = 1.15;
const LONGEST_NOTICE_GAP: Duration = Duration::from_secs(3600);
/// Every so many notices also write the card again: our traps may be vanishing in a firewall, or
/// the firmware may hold other text than the kernel's copy shows.
const REWRITE_EVERY: u32 = 4;
/// Unanswered queries in a row that are put down to chance.
const CHANCE_MISSES: u32 = 2;
/// Notices sent without knowing what the SM holds, per change of name or link.
const BLIND_NOTICES: u32 = 2;
const QUICK_MISSES: u32 = CHANCE_MISSES + BLIND_NOTICES;
const LONGEST_SILENCE_GAP: Duration = Duration::from_secs(3600);

/// What the SA last said.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Belief {
    Unknown,
    Holds(Text),
    Unanswered(Failure),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Ask,
    Notify,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Logged {
    Agrees,
    Stale,
    Unverified,
}

/// One effort to verify, from a change of name or link.
#[derive(Default)]
struct Effort {
    /// Notices since the SM last agreed.
    notices: u32,
    /// Unanswered queries in a row.
    misses: u32,
    /// Probes in a row that found the SA's queue too long.
    crowds: u32,
    /// Once the SM has agreed, silence is no reason to send a notice.
    has_agreed: bool,
    /// The mean wait that the state of the SA calls for.
    pace: Duration,
    /// Until then, the SA's last answer stands in for a probe.
    vouched_until: Moment,
    logged: Option<Logged>,
}

pub(super) struct Port {
    pub number: PortNumber,
    pub state: PortState,
    pub belief: Belief,
    /// When the last query ended.
    pub asked_at: Option<Moment>,
    pub next: Option<(Step, Moment)>,
    pub running: Option<(Step, Moment)>,
    /// The name or the link changed under the running job, so its answer is about the past.
    superseded: bool,
    /// There was cause for doubt under the running job, so even agreement is worth a second look.
    doubted: bool,
    effort: Effort,
    notified_at: Option<Moment>,
    /// Remembered, since the kernel logs a warning for each trap that it refuses.
    can_trap: bool,
}

impl Port {
    pub fn new(number: PortNumber, state: PortState, context: &mut Context) -> Port {
        let mut port = Port {
            number,
            state,
            belief: Belief::Unknown,
            asked_at: None,
            next: None,
            running: None,
            superseded: false,
            doubted: false,
            effort: Effort::default(),
            notified_at: None,
            can_trap: true,
        };
        port.restart(context);
        port
    }

    pub fn link(&self) -> Option<Link> {
        match self.state {
            PortState::Active(link) => Some(link),
            _ => None,
        }
    }

    /// Forgets what the SA said, and takes a turn to ask again.
    pub fn restart(&mut self, context: &mut Context) {
        self.belief = Belief::Unknown;
        self.asked_at = None;
        self.effort = Effort::default();
        self.superseded = self.running.is_some();
        self.next = self.link().map(|link| (Step::Ask, context.now + context.pacing.first_query(link)));
    }

    /// All looks as before, but the card was written or the link was lost, and the SM may differ.
    pub fn doubt(&mut self, context: &Context) {
        self.doubted = self.running.is_some();
        if let (Some(link), Some(Logged::Agrees), None) = (self.link(), self.effort.logged, self.running) {
            let turn = context.now + context.pacing.first_query(link).max(TRAP_GAP);
            self.next = Some((Step::Ask, self.next.map_or(turn, |(_, at)| at.min(turn))));
        }
    }

    pub fn umad_appeared(&mut self, context: &mut Context) {
        let may_have_missed_it = self.running.is_some() && self.asked_at.is_none();
        if self.belief == Belief::Unanswered(Failure::NoUmad) || may_have_missed_it {
            self.restart(context);
        }
    }

    /// Asks at the end of the slow timer, if that is on.
    fn rest(&mut self, context: &mut Context) {
        let interval = context.settings.verify_interval.filter(|_| context.mode == Mode::Daemon);
        self.next = interval.zip(self.link()).map(|(interval, link)| {
            let delay = context.jitter(interval) + context.pacing.first_query(link);
            (Step::Ask, context.now + delay)
        });
    }

    pub fn is_resting(&self, card: &Text) -> bool {
        self.running.is_none() && matches!(&self.belief, Belief::Holds(text) if text == card)
    }

    /// Starts the planned step. The flag asks for the card to be written again.
    pub fn start(&mut self, context: &mut Context) -> (Option<Task>, bool) {
        let (Some((step, _)), Some(link)) = (self.next.take(), self.link()) else {
            return (None, false);
        };
        let port = self.number;
        self.doubted = false;
        if step == Step::Ask {
            self.running = Some((step, context.now));
            let diagnose = self.effort.misses > 0;
            let needs_probe = self.effort.vouched_until <= context.now;
            let tolerance = context.pacing.tolerance(link, self.effort.crowds).filter(|_| needs_probe);
            return (Some(Task::Ask { port, link, tolerance, diagnose }), false);
        }
        self.effort.notices = self.effort.notices.saturating_add(1);
        if !self.can_trap {
            self.notified(context);
            return (None, true);
        }
        self.running = Some((step, context.now));
        (Some(Task::Trap { port, link }), self.effort.notices.is_multiple_of(REWRITE_EVERY))
    }

    /// Takes in the end of a trap job, and says whether to write the card again in its place.
    pub fn trap_finished(&mut self, outcome: &Outcome, device: &Text, context: &mut Context) -> bool {
        let obstacle = outcome.as_ref().err();
        let obstacle = obstacle.filter(|why| matches!(why, Failure::CannotTrap | Failure::NoUmad | Failure::System(_)));
        if let Some(obstacle) = obstacle.filter(|_| self.effort.notices <= 1) {
            context.note(Level::Info, Some(device), Some(self.number), format!("{obstacle}; writing the name again"));
        }
        self.can_trap &= obstacle != Some(&Failure::CannotTrap);
        if self.finish_job() {
            self.notified(context);
        } else {
            self.notified_at = Some(context.now);
        }
        obstacle.is_some()
    }

    pub fn ask_finished(&mut self, outcome: Outcome, card: &Text, device: &Text, context: &mut Context) {
        if !self.finish_job() {
            return;
        }
        self.asked_at = Some(context.now);
        match outcome {
            Ok(Reply::Record { text, round_trip }) => {
                (self.effort.misses, self.effort.crowds) = (0, 0);
                self.effort.pace = context.pacing.wait_after_answer(round_trip);
                self.effort.vouched_until = context.now + context.pacing.vouches_for(round_trip);
                if text == *card {
                    self.agreed(card, device, context);
                } else {
                    self.disagreed(&text, device, context);
                }
                self.belief = Belief::Holds(text);
            }
            Err(Failure::Crowded) => {
                self.effort.crowds = self.effort.crowds.saturating_add(1);
                self.effort.pace = context.pacing.wait_after_crowd(self.effort.crowds);
                self.belief = Belief::Unanswered(Failure::Crowded);
                self.ask_after(SM_REACTION, context);
            }
            Ok(_) => self.missed(Failure::Silent, device, context),
            Err(failure) => self.missed(failure, device, context),
        }
    }

    /// Whether the job's outcome still counts.
    fn finish_job(&mut self) -> bool {
        self.running = None;
        !std::mem::take(&mut self.superseded)
    }

    fn agreed(&mut self, card: &Text, device: &Text, context: &mut Context) {
        context.counters.repairs += u64::from(self.effort.logged == Some(Logged::Stale));
        self.log(Logged::Agrees, Level::Info, format!("the SM holds \"{card}\""), device, context);
        self.effort.notices = 0;
        self.effort.has_agreed = true;
        self.rest(context);
        if self.doubted {
            self.doubt(context);
        }
    }

    fn disagreed(&mut self, held: &Text, device: &Text, context: &mut Context) {
        self.effort.has_agreed = false;
        if context.mode == Mode::Observe {
            return;
        }
        let message = format!("the SM still holds \"{held}\"; making it read the card again");
        self.log(Logged::Stale, Level::Info, message, device, context);
        // A notice only ever follows a fresh answer, so that a slow SM gets none that it does not need.
        if self.notice_allowed_at() <= context.now {
            self.next = Some((Step::Notify, context.now));
        } else {
            self.ask_after(self.notice_allowed_at().since(context.now), context);
        }
    }

    fn missed(&mut self, failure: Failure, device: &Text, context: &mut Context) {
        self.effort.misses = self.effort.misses.saturating_add(1);
        self.effort.pace = self.link().map_or(Duration::ZERO, |link| context.pacing.first_query(link));
        let misses = self.effort.misses;
        if misses >= CHANCE_MISSES {
            let message = format!("cannot verify the name: {failure}");
            self.log(Logged::Unverified, Level::Warning, message, device, context);
        }
        let is_lasting = failure.is_lasting();
        self.belief = Belief::Unanswered(failure);
        if context.mode == Mode::Observe && (is_lasting || misses >= CHANCE_MISSES) {
            return;
        }
        let may_notify = !self.effort.has_agreed && self.effort.notices < BLIND_NOTICES;
        if misses > CHANCE_MISSES && may_notify {
            self.next = Some((Step::Notify, self.notice_allowed_at().max(context.now)));
        } else {
            self.wait_out_silence(context);
        }
    }

    fn wait_out_silence(&mut self, context: &mut Context) {
        let misses = self.effort.misses;
        let delay = match &self.belief {
            _ if misses < QUICK_MISSES => backoff(Duration::from_secs(1), 3.0, misses - 1, LONGEST_SILENCE_GAP),
            Belief::Unanswered(failure) if failure.is_lasting() => return self.rest(context),
            _ => backoff(Duration::from_secs(60), 3.0, misses - QUICK_MISSES, LONGEST_SILENCE_GAP),
        };
        let delay = context.jitter(delay);
        self.ask_after(delay, context);
    }

    fn notified(&mut self, context: &mut Context) {
        self.notified_at = Some(context.now);
        if self.effort.misses > 0 {
            self.wait_out_silence(context);
        } else if self.effort.notices == 1 || context.mode == Mode::Repair {
            self.ask_after(SM_REACTION, context);
        } else {
            self.ask_after(self.notice_allowed_at().since(context.now), context);
        }
    }

    fn notice_allowed_at(&self) -> Moment {
        let gap = backoff(TRAP_GAP, NOTICE_BACKOFF, self.effort.notices.saturating_sub(1), LONGEST_NOTICE_GAP);
        self.notified_at.map_or(Moment::default(), |at| at + gap)
    }

    /// Plans a query after `delay`, or later if the SA was slow.
    fn ask_after(&mut self, delay: Duration, context: &mut Context) {
        // Spread from zero, so that load builds gradually and the next hosts to ask see it in time.
        let paced = self.effort.pace.mul_f64(2.0 * context.random.f64());
        self.next = Some((Step::Ask, context.now + delay.max(paced)));
    }

    fn log(&mut self, what: Logged, level: Level, message: String, device: &Text, context: &mut Context) {
        if self.effort.logged.replace(what) != Some(what) {
            context.note(level, Some(device), Some(self.number), message);
        }
    }
}
