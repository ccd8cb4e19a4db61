//! How often a port that was right asks again, going by the size of its fabric. `docs/pacing.md` has the reasons.

use std::time::Duration;

use super::pacing::slot;
use crate::model::{Answer, Attachment, backoff};

const SHORTEST_VERIFY: Duration = Duration::from_secs(11 * 60);
const LONGEST_VERIFY: Duration = Duration::from_secs(6 * 3600);
const VERIFY_PER_LID: Duration = Duration::from_millis(800);
/// An SA whose answer takes only so much longer than a probe's has few nodes to walk, whatever their LIDs.
const SHORT_WALK: Duration = Duration::from_micros(170);

/// What a port has seen of its fabric's size.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SizeHint {
    /// What any request takes: the way there and back, and the SA's least work.
    quickest_probe: Option<Duration>,
    last_query: Option<Duration>,
}

impl SizeHint {
    pub fn record_probe(&mut self, round_trip: Duration) {
        self.quickest_probe = Some(round_trip.min(self.quickest_probe.unwrap_or(round_trip)));
    }

    pub fn record_answer<Record>(&mut self, answer: &Answer<Record>) {
        answer.probe.into_iter().for_each(|probe| self.record_probe(probe));
        self.last_query = Some(answer.round_trip);
    }

    /// The mean time until a port that was right asks again, where the settings leave that to the fabric's size.
    ///
    /// A high LID and a long walk of the SA's table each hint at a large fabric, and a large fabric has both.
    pub fn verify_interval(&self, at: Attachment) -> Duration {
        let mut interval = (VERIFY_PER_LID * slot(at)).min(LONGEST_VERIFY);
        if let Some(query) = self.last_query {
            // A probe that was the slower one met a queue, and is no sign of a small fabric.
            let walk = query.abs_diff(self.quickest_probe.unwrap_or_default());
            // Both the number of ports and the cost of each one's query grow with the fabric.
            interval = backoff(SHORTEST_VERIFY, walk.div_duration_f64(SHORT_WALK), 2, interval);
        }
        interval.max(SHORTEST_VERIFY)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Lid;

    #[test]
    fn a_probe_that_met_a_queue_does_not_make_a_large_fabric_look_small() {
        let mut hint = SizeHint::default();
        let (round_trip, probe) = (Duration::from_micros(1600), Some(Duration::from_micros(2500)));
        hint.record_answer(&Answer { record: (), round_trip, probe });
        assert!(hint.verify_interval(Attachment { lid: Lid(20_000), lmc: 0, sm_lid: Lid(1) }) > SHORTEST_VERIFY * 20);
    }

    #[test]
    fn a_port_with_many_lids_counts_as_one() {
        let interval =
            |lid, lmc| SizeHint::default().verify_interval(Attachment { lid: Lid(lid), lmc, sm_lid: Lid(1) });
        assert_eq!((interval(200 << 7, 7), interval(12_000 << 2, 2)), (interval(200, 0), interval(12_000, 0)));
    }
}
