//! Time as a value, so that the engine runs on a real or a simulated clock alike.

use std::ops::Add;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// A reading of the monotonic clock. Unlike `Instant`, it means the same in every process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Moment(pub Duration);

impl Moment {
    /// When the host started.
    pub const BOOT: Moment = Moment(Duration::ZERO);
    /// A deadline that has always passed.
    pub const AT_ONCE: Moment = Moment(Duration::ZERO);

    /// Zero if `earlier` is in fact later.
    pub fn since(self, earlier: Moment) -> Duration {
        self.0.saturating_sub(earlier.0)
    }
}

impl Add<Duration> for Moment {
    type Output = Moment;

    fn add(self, delay: Duration) -> Moment {
        Moment(self.0.saturating_add(delay))
    }
}

/// The first of some deadlines, where `None` means never.
pub fn earliest(deadlines: impl IntoIterator<Item = Option<Moment>>) -> Option<Moment> {
    deadlines.into_iter().flatten().min()
}

/// `first`, multiplied by `factor` for each of `steps`, and at most `limit`.
pub fn backoff(first: Duration, factor: f64, steps: u32, limit: Duration) -> Duration {
    let seconds = first.as_secs_f64() * factor.powf(steps.into());
    Duration::from_secs_f64(seconds.min(limit.as_secs_f64()))
}
