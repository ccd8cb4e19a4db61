//! The clock, and sleeping on descriptors.

use std::io;

use rustix::event::{PollFd, Timespec};
use rustix::io::Errno;
use rustix::time::{ClockId, clock_gettime};

use crate::time::Moment;

pub fn now() -> Moment {
    Moment(clock_gettime(ClockId::Monotonic).try_into().unwrap_or_default())
}

/// Returns at the deadline, or sooner if a descriptor is ready or the sleep is interrupted.
pub fn sleep(descriptors: &mut [PollFd<'_>], deadline: Option<Moment>) -> io::Result<()> {
    let timeout = deadline.and_then(|deadline| Timespec::try_from(deadline.since(now())).ok());
    match rustix::event::poll(descriptors, timeout.as_ref()) {
        Ok(_) | Err(Errno::INTR) => Ok(()),
        Err(error) => Err(error.into()),
    }
}
