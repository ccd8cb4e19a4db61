//! How hosts that cannot coordinate share one SA. `docs/pacing.md` has the reasons.
//!
//! OpenSM walks its whole node table for each NodeRecord query, and an event such as a mass boot
//! or a failover makes every port ask. So a port first times a probe, which costs the SA next to
//! nothing, and adds no query to a queue. Its LID only spreads the probes.

use std::time::Duration;

use crate::model::{Attachment, TRAP_GAP, backoff};

#[derive(Clone, Copy, Debug)]
pub struct Pacing {
    /// Between the first probes of neighbouring LIDs.
    pub spread: Duration,
    /// So many LIDs are too few to be a crowd, and send no probes.
    pub unprobed_lids: u32,
    /// A probe that is back within this has met no queue.
    pub prompt: Duration,
    /// The mean wait after a first probe that met a queue.
    pub put_off: Duration,
    /// On average, a port asks again after this many times the SA's last delay.
    pub round_trips: u32,
}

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

/// The probes that have put a port's query off since the SA last answered one.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Probes {
    /// Those that met a queue.
    pub slow: u32,
    /// Those since, which may only have met an SA that is never prompt.
    pub steady: u32,
    quickest: Option<Duration>,
}

impl Probes {
    pub fn record(&mut self, round_trip: Duration) {
        if round_trip <= self.steady_limit() {
            self.steady = self.steady.saturating_add(1);
        } else {
            (self.slow, self.steady) = (self.slow.saturating_add(1), 0);
        }
        self.quickest = Some(round_trip.min(self.quickest.unwrap_or(round_trip)));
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

impl Pacing {
    pub const DAEMON: Pacing = Pacing {
        spread: Duration::from_micros(200),
        unprobed_lids: 32,
        prompt: Duration::from_millis(3),
        put_off: Duration::from_secs(8),
        round_trips: 100,
    };

    /// Somebody is waiting: ask at once, and hold back only if the SA is slow.
    pub const MANUAL: Pacing = Pacing {
        spread: Duration::ZERO,
        unprobed_lids: SMALL_FABRIC,
        prompt: Duration::from_millis(500),
        put_off: Duration::from_secs(2),
        round_trips: 4,
    };

    pub(super) fn first_query(&self, at: Attachment) -> Duration {
        self.spread * slot(at) * if slot(at) <= SMALL_FABRIC { SMALL_FABRIC_TURN } else { 1 }
    }

    /// The slowest probe that a query may follow. `None` sends no probe.
    pub(super) fn probe_limit(&self, at: Attachment, probes: Probes) -> Option<Duration> {
        if slot(at) <= self.unprobed_lids {
            return None;
        }
        let first = if slot(at) <= SMALL_FABRIC { self.prompt.max(SHORT_QUEUE) } else { self.prompt };
        let limit = backoff(first, LIMIT_GROWTH, probes.slow, LONGEST_MEAN_WAIT);
        Some(if probes.is_steady() { limit.max(probes.steady_limit()) } else { limit })
    }

    /// `chance` is random, from 0 to 1.
    pub(super) fn wait_after_probe(&self, at: Attachment, probes: Probes, chance: f64) -> Duration {
        let mean = if probes.steady > 0 { STEADY_GAP } else { self.put_off.mul_f64(f64::from(probes.slow).sqrt()) };
        // Few ports have low LIDs, so they can come back sooner. A small fabric has no others.
        let turn = (Duration::from_millis(4) * slot(at)).saturating_mul(probes.slow.saturating_add(1));
        let wait = mean.min(turn).min(LONGEST_MEAN_WAIT).mul_f64(0.25 + 1.5 * chance);
        match slot(at).checked_sub(SMALL_FABRIC) {
            Some(lids @ 1..) if probes.slow == 0 => wait.min(TURN_PER_LID * lids / (STEADY_PROBES - 1)),
            _ => wait,
        }
    }

    /// For how long an answer saves the probes. Ports that were let in come back no faster than the SA served them.
    pub(super) fn skips_probes_for(&self, round_trip: Duration, probes: Probes) -> Duration {
        let limit = self.prompt.max(TIMELY_ANSWER).max(probes.steady_limit());
        if round_trip < limit { TRAP_GAP * 2 } else { Duration::ZERO }
    }

    /// A mean. A delay that the probes found steady is no queue, and calls for no wait.
    pub(super) fn wait_after_answer(&self, round_trip: Duration, probes: Probes) -> Duration {
        let steady = probes.quickest.filter(|_| probes.is_steady()).unwrap_or_default();
        round_trip.saturating_sub(steady).saturating_mul(self.round_trips).min(LONGEST_PAUSE)
    }

    /// A mean. Silence gives no feedback and may lead to blind notices, so here the LID must make room for those.
    pub(super) fn wait_after_silence(&self, at: Attachment) -> Duration {
        self.first_query(at).max(self.spread * 10 * slot(at))
    }
}

/// The port's place among the LIDs.
pub(super) fn slot(at: Attachment) -> u32 {
    const UNICAST_LIDS: u32 = 0xc000;
    at.lid.0.checked_shr(at.lmc.into()).unwrap_or(0) % UNICAST_LIDS
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Lid;

    #[test]
    fn a_port_with_many_lids_counts_as_one() {
        let at = |lid, lmc| Attachment { lid: Lid(lid), lmc, sm_lid: Lid(1) };
        for (spread_out, dense) in [(at(200 << 7, 7), at(200, 0)), (at(12_000 << 2, 2), at(12_000, 0))] {
            assert_eq!(Pacing::DAEMON.first_query(spread_out), Pacing::DAEMON.first_query(dense));
        }
    }
}
