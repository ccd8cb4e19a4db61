//! A call that keeps failing, and is tried again ever more seldom.

use std::time::Duration;

use crate::model::{Moment, backoff};

/// So many failures in a row are not chance.
pub(super) const PERSISTENT: u32 = 3;
/// So many, some ten seconds' worth, are put down to a device's start-up.
pub(super) const RACES: u32 = 9;
const FIRST_RETRY: Duration = Duration::from_millis(20);
const LONGEST_RETRY: Duration = Duration::from_secs(300);

#[derive(Clone, Debug)]
pub(super) struct Failing<Error> {
    pub error: Error,
    /// How many times in a row it has failed so.
    pub count: u32,
    pub retry_at: Moment,
    pub is_logged: bool,
}

impl<Error: PartialEq> Failing<Error> {
    pub fn after(before: Option<Self>, error: Error, now: Moment) -> Self {
        let (count, is_logged) = match before {
            Some(before) if before.error == error => (before.count, before.is_logged),
            _ => (0, false),
        };
        let retry_at = now + backoff(FIRST_RETRY, 2.0, count, LONGEST_RETRY);
        Failing { error, count: count.saturating_add(1), retry_at, is_logged }
    }
}
