//! How hosts that cannot coordinate share one SA.
//!
//! OpenSM walks its whole node table for each NodeRecord query, and an event such as a mass boot
//! or a failover makes every port ask. So first queries take turns by LID. A low LID cannot know
//! how large its fabric is, nor any LID how fast its SM, so a port also times a probe, which costs
//! the SA next to nothing, and adds no query to a queue that is long already.

use std::time::Duration;

use super::job::Link;
use super::noise::TRAP_GAP;

#[derive(Clone, Copy, Debug)]
pub struct Pacing {
    /// Between the first queries of neighbouring LIDs.
    pub turn: Duration,
    /// On average, a port asks again after this many times the SA's last delay.
    pub round_trips: u32,
    /// The slowest probe that a query may follow. `None` sends no probes.
    pub tolerance: Option<Duration>,
}

/// These LIDs are too few to be a crowd: they are all through in a second, and send no probes.
const SMALL_FABRIC: u32 = 256;
/// One slow answer does not keep a port away for longer than this.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

impl Pacing {
    /// A turn is about what OpenSM needs for one query on a full subnet.
    pub const DAEMON: Pacing =
        Pacing { turn: Duration::from_millis(12), round_trips: 100, tolerance: Some(Duration::from_millis(200)) };

    /// Somebody is waiting: ask at once, and hold back only if the SA is slow.
    pub const MANUAL: Pacing =
        Pacing { turn: Duration::ZERO, round_trips: 4, tolerance: Some(Duration::from_millis(500)) };

    pub(super) fn first_query(&self, link: Link) -> Duration {
        let quick = slot(link).min(SMALL_FABRIC);
        self.turn * quick / 3 + self.turn * (slot(link) - quick)
    }

    pub(super) fn wait_after_answer(&self, round_trip: Duration) -> Duration {
        round_trip.saturating_mul(self.round_trips).min(LONGEST_WAIT)
    }

    /// For how long an answer shows that the SA has no queue, and so saves a probe.
    pub(super) fn vouches_for(&self, round_trip: Duration) -> Duration {
        let is_prompt = self.tolerance.is_some_and(|tolerance| round_trip < tolerance / 4);
        if is_prompt { TRAP_GAP * 2 } else { Duration::ZERO }
    }

    pub(super) fn wait_after_crowd(&self, times_in_a_row: u32) -> Duration {
        self.tolerance.unwrap_or_default().saturating_mul(self.round_trips.saturating_mul(times_in_a_row))
    }

    /// It grows, so that an SA that is always slow is asked in the end.
    pub(super) fn tolerance(&self, link: Link, times_crowded: u32) -> Option<Duration> {
        let tolerance = self.tolerance.filter(|_| slot(link) > SMALL_FABRIC)?;
        Some(tolerance + tolerance.saturating_mul(times_crowded) / 4)
    }
}

fn slot(link: Link) -> u32 {
    const UNICAST_LIDS: u32 = 0xc000;
    link.lid.0.checked_shr(link.lmc.into()).unwrap_or(0) % UNICAST_LIDS
}

/// `first`, multiplied by `factor` for each of `steps`, and at most `limit`.
pub(super) fn backoff(first: Duration, factor: f64, steps: u32, limit: Duration) -> Duration {
    let seconds = first.as_secs_f64() * factor.powf(steps.into());
    Duration::from_secs_f64(seconds.min(limit.as_secs_f64()))
}
