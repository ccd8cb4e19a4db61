//! Doing something after each change, but only so often.

use std::time::Duration;

use crate::model::Moment;

pub struct Throttle {
    interval: Duration,
    done_at: Option<Moment>,
    due_at: Option<Moment>,
}

impl Throttle {
    pub fn new(interval: Duration) -> Throttle {
        Throttle { interval, done_at: None, due_at: None }
    }

    /// It becomes due now, or at the end of the interval since the last time.
    pub fn request(&mut self, now: Moment) {
        self.due_at = Some(self.done_at.map_or(now, |at| now.max(at + self.interval)));
    }

    pub fn due_at(&self) -> Option<Moment> {
        self.due_at
    }

    /// Whether to do it now.
    pub fn take(&mut self, now: Moment) -> bool {
        let is_due = self.due_at.take_if(|at| *at <= now).is_some();
        if is_due {
            self.done_at = Some(now);
        }
        is_due
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const INTERVAL: Duration = Duration::from_millis(250);

    fn at(milliseconds: u64) -> Moment {
        Moment(Duration::from_millis(milliseconds))
    }

    #[test]
    fn a_burst_is_served_at_its_start_once_an_interval_and_after_its_end() {
        let mut throttle = Throttle::new(INTERVAL);
        let is_served = |&now: &u64| {
            if now < 600 {
                throttle.request(at(now));
            }
            throttle.take(at(now))
        };
        assert_eq!((0..5000).filter(is_served).collect::<Vec<_>>(), [0, 250, 500, 750]);
        assert_eq!(throttle.due_at(), None);
    }
}
