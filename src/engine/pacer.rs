//! When one port may ask its SA, which it shares with hosts that it cannot hear. `docs/pacing.md` has the reasons.
//!
//! OpenSM walks its whole node table for each NodeRecord query, and an event such as a mass boot
//! or a failover makes every port ask. So a port first times a probe, which costs the SA next to
//! nothing, and adds no query to a queue. Its LID only spreads the probes.

use std::time::Duration;

use super::context::{Context, Mode};
use super::pacing::SM_REACTION;
use crate::config::Verify;
use crate::model::{Attachment, Moment, TRAP_GAP, backoff};

const UNICAST_LIDS: u32 = 0xc000;
/// These LIDs take turns that are long enough for a query, and so need not mind a short queue.
const SMALL_FABRIC: u32 = 256;
const SMALL_FABRIC_TURN: u32 = 20;
const SHORT_QUEUE: Duration = Duration::from_millis(100);
/// An answer within this shows that the SA is coping.
const TIMELY_ANSWER: Duration = Duration::from_millis(200);

/// By how much an SA with no queue may be slower at one time than at another.
const STEADY_RANGE: Duration = Duration::from_millis(55);
/// A crowd makes the queue swing, so this many probes in a row within that range show that there is none.
const STEADY_PROBES: u32 = 4;
const STEADY_GAP: Duration = Duration::from_millis(1900);
/// They take no longer than a full subnet's SA would to repair the ports below.
const TURN_PER_LID: Duration = Duration::from_millis(12);
/// After so many slow probes, the quickest of them may be all that this SA can do.
const PROBES_TO_LEARN: u32 = 3;
/// Each slow probe raises the limit by this, so that any SA that answers is asked in the end.
const LIMIT_GROWTH: f64 = 1.15;

const LONGEST_MEAN_WAIT: Duration = Duration::from_secs(40);
/// One slow answer keeps a port away for no longer than this, on average.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// The slow timer, where the settings leave it to the fabric's size.
const VERIFY_PER_LID: Duration = Duration::from_millis(800);
const SHORTEST_VERIFY: Duration = Duration::from_secs(11 * 60);
const LONGEST_VERIFY: Duration = Duration::from_secs(6 * 3600);

/// The probes that have put a port's query off since the SA last answered one.
#[derive(Clone, Copy, Debug, Default)]
struct Probes {
    /// Those that met a queue.
    slow: u32,
    /// Those since, which may only have met an SA that is never prompt.
    steady: u32,
    quickest: Option<Duration>,
    first_at: Option<Moment>,
}

impl Probes {
    fn record(&mut self, round_trip: Duration, now: Moment) {
        if round_trip <= self.steady_limit() {
            self.steady = self.steady.saturating_add(1);
        } else {
            (self.slow, self.steady) = (self.slow.saturating_add(1), 0);
        }
        self.quickest = Some(round_trip.min(self.quickest.unwrap_or(round_trip)));
        self.first_at.get_or_insert(now);
    }

    /// Whether one more like these will do.
    fn is_steady(&self) -> bool {
        self.steady >= STEADY_PROBES - 1
    }

    fn steady_limit(&self) -> Duration {
        match self.quickest {
            Some(quickest) if self.slow >= PROBES_TO_LEARN => quickest + STEADY_RANGE,
            _ => STEADY_RANGE,
        }
    }
}

#[derive(Default)]
pub(super) struct Pacer {
    /// The port's place among the LIDs.
    slot: u32,
    probes: Probes,
    asked_at: Option<Moment>,
    /// What the SA's last answer or silence calls for, before the next query.
    mean_wait: Duration,
    /// Ports that were let in come back no faster than the SA served them, so a timely answer saves the probes.
    skips_probes_until: Option<Moment>,
}

impl Pacer {
    pub fn new(attachment: Attachment) -> Pacer {
        let slot = attachment.lid.0.checked_shr(attachment.lmc.into()).unwrap_or(0) % UNICAST_LIDS;
        Pacer { slot, ..Pacer::default() }
    }

    /// The wait after anything that may have made every port ask.
    pub fn turn(&self, context: &Context) -> Duration {
        context.pacing().spread * self.slot * if self.slot <= SMALL_FABRIC { SMALL_FABRIC_TURN } else { 1 }
    }

    /// However often there is cause for doubt, the SA hears of it only so often.
    pub fn query_after_doubt(&self, context: &Context) -> Moment {
        let at = context.now + self.turn(context).max(SM_REACTION);
        self.asked_at.map_or(at, |asked_at| at.max(asked_at + TRAP_GAP))
    }

    /// After `delay`, or later if the SA was slow.
    pub fn query_after(&self, delay: Duration, context: &mut Context) -> Moment {
        // Spread from zero, so that load builds gradually and the next hosts to ask see it in time.
        context.now + delay.max(self.mean_wait.mul_f64(2.0 * context.random.f64()))
    }

    /// When a port that rests asks again, if ever.
    pub fn slow_timer(&self, context: &mut Context) -> Option<Moment> {
        let interval = match context.settings.verify {
            _ if context.mode != Mode::Daemon => return None,
            Verify::Never => return None,
            Verify::BySize => (VERIFY_PER_LID * self.slot).clamp(SHORTEST_VERIFY, LONGEST_VERIFY),
            Verify::Every(interval) => interval,
        };
        Some(context.now + context.jitter(interval) + self.turn(context))
    }

    /// The slowest probe that a query may follow. `None` sends no probe.
    pub fn probe_limit(&self, context: &Context) -> Option<Duration> {
        let pacing = context.pacing();
        if self.slot <= pacing.unprobed_lids || self.skips_probes_until.is_some_and(|until| context.now < until) {
            return None;
        }
        let first = if self.slot <= SMALL_FABRIC { pacing.prompt.max(SHORT_QUEUE) } else { pacing.prompt };
        let limit = backoff(first, LIMIT_GROWTH, self.probes.slow, LONGEST_MEAN_WAIT);
        Some(if self.probes.is_steady() { limit.max(self.probes.steady_limit()) } else { limit })
    }

    /// How many probes have met a queue since the last answer.
    pub fn slow_probes(&self) -> u32 {
        self.probes.slow
    }

    /// For how long probes will have put the query off, by `at`.
    pub fn put_off_for(&self, at: Moment) -> Duration {
        self.probes.first_at.map_or(Duration::ZERO, |first_at| at.since(first_at))
    }

    /// Takes in a probe that was over its limit, and gives the wait for the next.
    pub fn put_off(&mut self, round_trip: Duration, context: &mut Context) -> Duration {
        self.asked_at = Some(context.now);
        self.probes.record(round_trip, context.now);
        let Probes { slow, steady, .. } = self.probes;
        let mean = if steady > 0 { STEADY_GAP } else { context.pacing().put_off.mul_f64(f64::from(slow).sqrt()) };
        // Few ports have low LIDs, so they can come back sooner. A small fabric has no others.
        let turn = (Duration::from_millis(4) * self.slot).saturating_mul(slow.saturating_add(1));
        let mut wait = mean.min(turn).min(LONGEST_MEAN_WAIT).mul_f64(0.25 + 1.5 * context.random.f64());
        if slow == 0 && self.slot > SMALL_FABRIC {
            wait = wait.min(TURN_PER_LID * (self.slot - SMALL_FABRIC) / (STEADY_PROBES - 1));
        }
        wait.max(SM_REACTION)
    }

    pub fn answered(&mut self, round_trip: Duration, context: &Context) {
        let (pacing, probes) = (context.pacing(), std::mem::take(&mut self.probes));
        self.asked_at = Some(context.now);
        // A delay that the probes found steady is no queue, and calls for no wait.
        let steady = probes.quickest.filter(|_| probes.is_steady()).unwrap_or_default();
        self.mean_wait = round_trip.saturating_sub(steady).saturating_mul(pacing.round_trips).min(LONGEST_PAUSE);
        let is_timely = round_trip < pacing.prompt.max(TIMELY_ANSWER).max(probes.steady_limit());
        self.skips_probes_until = is_timely.then(|| context.now + TRAP_GAP * 2);
    }

    /// Silence gives no feedback and may lead to blind notices, so here the LID must make room for those.
    pub fn unanswered(&mut self, context: &Context) {
        self.asked_at = Some(context.now);
        self.mean_wait = self.turn(context).max(context.pacing().spread * 10 * self.slot);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Settings;
    use crate::model::Lid;

    #[test]
    fn a_port_with_many_lids_counts_as_one() {
        let waits = |lid, lmc| {
            let mut context = Context::new(Settings::default(), Mode::Daemon, 1, Moment::BOOT);
            let pacer = Pacer::new(Attachment { lid: Lid(lid), lmc, sm_lid: Lid(1) });
            (pacer.turn(&context), pacer.slow_timer(&mut context))
        };
        assert_eq!((waits(200 << 7, 7), waits(12_000 << 2, 2)), (waits(200, 0), waits(12_000, 0)));
    }
}
