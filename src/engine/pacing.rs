//! How much care a port takes of its SA. `pacer.rs` applies these figures, and `docs/pacing.md` has the reasons.

use std::time::Duration;

/// Time for an SM to act on a trap, ours or the firmware's.
pub(super) const SM_REACTION: Duration = Duration::from_millis(500);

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

impl Pacing {
    pub const DAEMON: Pacing = Pacing {
        spread: Duration::from_micros(200),
        unprobed_lids: 32,
        prompt: Duration::from_millis(3),
        put_off: Duration::from_secs(8),
        round_trips: 100,
    };

    /// Somebody is waiting: ask at once, and hold back only if the SA is slow.
    pub const COMMAND: Pacing = Pacing {
        spread: Duration::ZERO,
        unprobed_lids: 256,
        prompt: Duration::from_millis(500),
        put_off: Duration::from_secs(2),
        round_trips: 4,
    };
}
