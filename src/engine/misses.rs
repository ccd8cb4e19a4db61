//! A port's queries in a row that got no record, and how long it waits after them.

use std::time::Duration;

use crate::model::{Moment, PortError, SaError, backoff};

/// So many are put down to chance.
const CHANCE_MISSES: u32 = 2;
/// Up to so many are each followed by another query within seconds.
const QUICK_MISSES: u32 = 4;
/// Fewer may be a reroute that ended just between a query and the probe that was to explain it.
const LASTING_REFUSALS: u32 = 3;
/// An SA that is out of service is asked again after this part of the time for which it has been.
const PART_OF_OUTAGE: u32 = 5;
const SHORTEST_WAIT: Duration = Duration::from_secs(60);
const LONGEST_WAIT: Duration = Duration::from_secs(3600);

#[derive(Default)]
pub(super) struct Misses {
    count: u32,
    /// How many of the latest were refusals.
    refusals: u32,
    since: Option<Moment>,
}

impl Misses {
    pub fn record(&mut self, error: &SaError, now: Moment) {
        // A first silence has been met twice, since the inquiry resends.
        let was_resent = self.is_empty() && matches!(error, SaError::Silent | SaError::Ignored);
        self.count = self.count.saturating_add(if was_resent { 2 } else { 1 });
        self.refusals = if is_refusal(error) { self.refusals.saturating_add(1) } else { 0 };
        self.since.get_or_insert(now);
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Whether they are worth telling of.
    pub fn is_notable(&self) -> bool {
        self.count >= CHANCE_MISSES
    }

    pub fn is_beyond_chance(&self) -> bool {
        self.count > CHANCE_MISSES
    }

    pub fn is_refusal(&self) -> bool {
        self.refusals > 0
    }

    /// Whether the SA seems to be stopped, swamped or rerouting, all of which pass.
    pub fn is_outage(&self) -> bool {
        !self.is_empty() && !self.is_refusal()
    }

    /// The mean wait for the next query. `None` leaves an SA that refuses to the slow timer.
    pub fn wait(&self, now: Moment) -> Option<Duration> {
        if self.count < QUICK_MISSES {
            return Some(backoff(Duration::from_secs(1), 3.0, self.count.saturating_sub(1), SHORTEST_WAIT));
        }
        let outage = now.since(self.since.unwrap_or(now));
        (self.refusals < LASTING_REFUSALS).then(|| (outage / PART_OF_OUTAGE).clamp(SHORTEST_WAIT, LONGEST_WAIT))
    }
}

/// Whether the query will most likely fail the same way for as long as the port stays as it is.
fn is_refusal(error: &SaError) -> bool {
    matches!(
        error,
        SaError::Ignored
            | SaError::NoRecord
            | SaError::Unsupported
            | SaError::Rejected(_)
            | SaError::Port(PortError::NoUmad | PortError::NotRoot)
    )
}

#[cfg(test)]
mod tests {
    use super::SaError::{Busy, Ignored, NoRecord, Silent};
    use super::*;

    #[test]
    fn only_three_refusals_running_end_the_retries_and_an_outage_slows_them() {
        let cases: [(&[SaError], u64, Option<u64>); 8] = [
            (&[Busy], 0, Some(1)),
            (&[Silent], 0, Some(3)),
            (&[NoRecord, NoRecord, NoRecord], 10, Some(9)),
            (&[Ignored, Ignored, Ignored], 20, None),
            (&[Silent, Silent, Silent], 20, Some(60)),
            (&[Silent, Ignored, Silent, Ignored, Ignored], 600, Some(120)),
            (&[Silent, Silent, Ignored, Ignored, Ignored], 600, None),
            (&[Silent, Silent, Silent], 86_400, Some(3600)),
        ];
        for (errors, seconds, wait) in cases {
            let mut misses = Misses::default();
            errors.iter().for_each(|error| misses.record(error, Moment::BOOT));
            let now = Moment::BOOT + Duration::from_secs(seconds);
            assert_eq!(misses.wait(now), wait.map(Duration::from_secs), "{errors:?}");
        }
    }
}
