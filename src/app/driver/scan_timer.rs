//! When to list the devices next.
//!
//! A change costs a fork, and work for every device. So where there are many, a scan that found one is followed by a
//! rest, which takes a burst in groups. A lull in the events ends the rest, so that the last group does not wait it out.

use std::time::Duration;

use crate::model::Moment;

/// With fewer devices no scan waits: whoever removes the last one may be about to unload ib_core.
const MANY_DEVICES: usize = 8;
const REST_PER_DEVICE: Duration = Duration::from_millis(1);
/// Shorter than the gap after which the engine takes a burst to be over.
const LONGEST_REST: Duration = Duration::from_millis(150);
const LULLS_PER_REST: u32 = 16;
const RETRY: Duration = Duration::from_secs(5);

pub struct ScanTimer {
    pub due_at: Option<Moment>,
    rest: Duration,
    changed_at: Moment,
}

impl ScanTimer {
    pub fn new() -> ScanTimer {
        ScanTimer { due_at: None, rest: Duration::ZERO, changed_at: Moment::BOOT }
    }

    /// Something has hinted that the devices have changed.
    pub fn hint(&mut self, now: Moment) {
        self.due_at = Some((self.changed_at + self.rest).min(now + self.rest / LULLS_PER_REST));
    }

    /// Whether further hints can wait for [`ScanTimer::due_at`], which saves a wake-up for each.
    pub fn is_resting(&self) -> bool {
        self.due_at.is_some_and(|at| at <= self.changed_at + self.rest)
    }

    /// A scan has found a change, after which there are so many devices.
    pub fn changed(&mut self, devices: usize, now: Moment) {
        let rest = if devices < MANY_DEVICES { Duration::ZERO } else { REST_PER_DEVICE * devices as u32 };
        (self.rest, self.changed_at) = (rest.min(LONGEST_REST), now);
    }

    pub fn failed(&mut self, now: Moment) {
        self.due_at = Some(now + RETRY);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The number of scans, and the longest and the last device's wait, if `count` devices come `gap` apart.
    fn arrive(count: u32, gap: Duration) -> (usize, Duration, Duration) {
        let (mut timer, mut waits, mut first_waiting) = (ScanTimer::new(), Vec::new(), None);
        let mut last_wait = Duration::ZERO;
        for device in 1..=count {
            let now = Moment::BOOT + gap * device;
            timer.hint(now);
            let (since, due_at) = (*first_waiting.get_or_insert(now), timer.due_at.unwrap().max(now));
            if due_at < now + gap || device == count {
                timer.changed(device as usize, due_at);
                waits.push(due_at.since(since));
                (first_waiting, last_wait) = (None, due_at.since(now));
            }
        }
        (waits.len(), waits.into_iter().max().unwrap(), last_wait)
    }

    #[test]
    fn a_few_cards_and_cards_that_come_slowly_wait_for_nothing() {
        assert_eq!(arrive(8, Duration::from_micros(10)), (8, Duration::ZERO, Duration::ZERO));
        assert_eq!(arrive(1000, Duration::from_millis(150)), (1000, Duration::ZERO, Duration::ZERO));
    }

    #[test]
    fn a_burst_is_taken_in_few_groups_and_its_end_at_once() {
        for count in [64, 333, 640, 1000] {
            let (scans, longest_wait, last_wait) = arrive(count, Duration::from_millis(1));
            assert!(scans <= 30, "{count}: {scans}");
            assert!(longest_wait <= LONGEST_REST, "{count}: {longest_wait:?}");
            assert!(last_wait <= Duration::from_millis(20), "{count}: {last_wait:?}");
        }
    }
}
