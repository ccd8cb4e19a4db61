//! What cannot be read of a device, why, and when to try again.

use std::collections::BTreeMap;

use super::failing::{Failing, PERSISTENT, RACES};
use crate::model::{Fault, Moment};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum DevicePart {
    Properties,
    /// It is read after every job, so identifying the device again tries both this and the properties.
    Text,
    Ports,
}

#[derive(Default)]
pub(super) struct ReadFailures(BTreeMap<DevicePart, Failing<Fault>>);

impl ReadFailures {
    pub fn of(&self, part: DevicePart) -> Option<&Failing<Fault>> {
        self.0.get(&part)
    }

    pub fn retry_at(&self, part: DevicePart) -> Option<Moment> {
        self.of(part).map(|failing| failing.retry_at)
    }

    /// Says whether the fault has just become worth logging.
    pub fn record(&mut self, part: DevicePart, fault: Fault, now: Moment) -> bool {
        let is_logged_already = self.0.values().any(|failing| failing.is_logged && failing.error == fault);
        let excused = if fault == Fault::Unsettled { RACES } else { PERSISTENT };
        let mut failing = Failing::after(self.0.remove(&part), fault, now);
        let must_log = failing.count > excused && !is_logged_already;
        failing.is_logged |= must_log;
        self.0.insert(part, failing);
        must_log
    }

    /// Says whether the part had been failing.
    pub fn clear(&mut self, part: DevicePart) -> bool {
        self.0.remove(&part).is_some()
    }

    pub fn retry_now(&mut self, now: Moment) {
        self.0.values_mut().for_each(|failing| failing.retry_at = now);
    }
}
