//! The monotonic clock.

use rustix::time::{ClockId, clock_gettime};

use crate::model::Moment;

pub fn now() -> Moment {
    Moment(clock_gettime(ClockId::Monotonic).try_into().unwrap_or_default())
}

/// `None` is never.
pub async fn sleep_until(deadline: Option<Moment>) {
    match deadline.map(|deadline| deadline.since(now())) {
        // The timer would round this up to its next millisecond.
        Some(delay) if delay.is_zero() => {}
        Some(delay) => tokio::time::sleep(delay).await,
        None => std::future::pending().await,
    }
}
