//! How hosts that cannot coordinate share one SA.
//!
//! OpenSM walks its whole node table for each NodeRecord query, and an event such as a mass boot
//! or a failover makes every port ask. First queries therefore take turns by LID. The SA's answer
//! then shows how large and how busy it is, and later queries wait in proportion.

use std::time::Duration;

use super::job::Link;

#[derive(Clone, Copy, Debug)]
pub struct Pacing {
    /// Between the first queries of neighbouring LIDs.
    pub turn: Duration,
    /// On average, a further query waits this many times as long as the last one took.
    pub round_trips: u32,
    /// Times the LID, the most that such a wait can be: a slow SM on a small fabric is no crowd.
    pub patience: Duration,
}

/// These LIDs take quicker turns, so that a small fabric is through in a second.
const SMALL_FABRIC: u32 = 256;
/// Twice the time that OpenSM needs to answer every port of a full subnet.
const LONGEST_WAIT: Duration = Duration::from_secs(900);

impl Pacing {
    /// A turn is somewhat longer than OpenSM needs for one query on a full subnet.
    pub const DAEMON: Pacing =
        Pacing { turn: Duration::from_millis(12), round_trips: 2500, patience: Duration::from_millis(150) };

    /// Somebody is waiting: ask at once, and hold back only if the SA is slow.
    pub const MANUAL: Pacing = Pacing { turn: Duration::ZERO, round_trips: 100, patience: Duration::from_micros(200) };

    pub(super) fn first_query(&self, link: Link) -> Duration {
        self.by_lid(link, self.turn)
    }

    /// The mean wait before a further query.
    pub(super) fn further_query(&self, link: Link, round_trip: Duration) -> Duration {
        round_trip.saturating_mul(self.round_trips).min(self.by_lid(link, self.patience)).min(LONGEST_WAIT)
    }

    fn by_lid(&self, link: Link, per_lid: Duration) -> Duration {
        const UNICAST_LIDS: u32 = 0xc000;
        let slot = link.lid.0.checked_shr(link.lmc.into()).unwrap_or(0) % UNICAST_LIDS;
        self.turn * slot.min(SMALL_FABRIC) / 3 + per_lid * slot.saturating_sub(SMALL_FABRIC)
    }
}

/// `first`, multiplied by `factor` for each of `steps`, and at most `limit`.
pub(super) fn backoff(first: Duration, factor: f64, steps: u32, limit: Duration) -> Duration {
    let seconds = first.as_secs_f64() * factor.powf(steps.into());
    Duration::from_secs_f64(seconds.min(limit.as_secs_f64()))
}
