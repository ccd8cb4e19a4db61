//! How hosts that cannot coordinate share one SA.
//!
//! OpenSM walks its whole node table for each NodeRecord query, and an event such as a mass boot
//! or a failover makes every port ask. So a port first times a probe, which costs the SA next to
//! nothing, and adds no query to a queue that is long already. Its LID only spreads the probes.

use std::time::Duration;

use crate::model::{Attachment, TRAP_GAP};

#[derive(Clone, Copy, Debug)]
pub struct Pacing {
    /// Between the first probes of neighbouring LIDs.
    pub spread: Duration,
    /// On average, a port asks again after this many times the SA's last delay.
    pub round_trips: u32,
    /// The slowest probe that a first query may follow. `None` sends no probes.
    pub probe_limit: Option<Duration>,
    /// The mean wait after a first slow probe.
    pub put_off: Duration,
}

/// These LIDs are too few to be a crowd, and send no probes.
const SMALL_FABRIC: u32 = 256;
/// One slow answer does not keep a port away for longer than this.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

impl Pacing {
    pub const DAEMON: Pacing = Pacing {
        spread: Duration::from_micros(200),
        round_trips: 100,
        probe_limit: Some(Duration::from_millis(5)),
        put_off: Duration::from_secs(10),
    };

    /// Somebody is waiting: ask at once, and hold back only if the SA is slow.
    pub const MANUAL: Pacing = Pacing {
        spread: Duration::ZERO,
        round_trips: 4,
        probe_limit: Some(Duration::from_millis(500)),
        put_off: Duration::from_secs(2),
    };

    pub(super) fn first_query(&self, at: Attachment) -> Duration {
        // With no probe to hold them back, these take turns that are long enough for a query.
        if slot(at) <= SMALL_FABRIC { self.spread * 20 * slot(at) } else { self.spread * slot(at) }
    }

    pub(super) fn wait_after_answer(&self, round_trip: Duration) -> Duration {
        round_trip.saturating_mul(self.round_trips).min(LONGEST_WAIT)
    }

    /// For how long an answer shows that the SA has no queue, and so saves a probe.
    pub(super) fn skips_probes_for(&self, round_trip: Duration) -> Duration {
        if self.probe_limit.is_some_and(|limit| round_trip < limit) { TRAP_GAP * 2 } else { Duration::ZERO }
    }

    pub(super) fn wait_after_slow_probes(&self, count: u32) -> Duration {
        self.put_off.mul_f64(f64::from(count).sqrt())
    }

    /// It grows, so that an SA that is always slow is asked in the end.
    pub(super) fn probe_limit(&self, at: Attachment, slow_probes: u32) -> Option<Duration> {
        if slot(at) <= SMALL_FABRIC {
            return None;
        }
        Some(self.probe_limit?.mul_f64(1.25_f64.powf(slow_probes.min(100).into())))
    }

    /// The mean time until a port that was right asks again, where the settings leave that to the fabric's size.
    pub(super) fn verify_interval(&self, at: Attachment) -> Duration {
        (Duration::from_millis(800) * slot(at)).max(Duration::from_secs(11 * 60))
    }
}

fn slot(at: Attachment) -> u32 {
    const UNICAST_LIDS: u32 = 0xc000;
    at.lid.0.checked_shr(at.lmc.into()).unwrap_or(0) % UNICAST_LIDS
}
