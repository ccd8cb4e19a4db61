//! What each error means, and the next step where there is one. The words are not escaped.

use std::time::Duration;

use crate::model::{Fault, PortError, SaError, SmpError, TrapError, WriteError};

pub const NOT_ACTIVE: &str = "the link is up, but no SM has made the port Active; check that one is running";

pub trait Explain {
    fn explain(&self) -> String;
}

impl Explain for Fault {
    fn explain(&self) -> String {
        match self {
            Fault::Unsettled => {
                "the device is being added, renamed or removed, or is in another network namespace".into()
            }
            Fault::WorkerKilled => "a worker process was killed".into(),
            Fault::Hung(time) => format!("no answer within {}; see dmesg", span(*time)),
            Fault::System(words) => words.clone(),
        }
    }
}

impl Explain for WriteError {
    fn explain(&self) -> String {
        match self {
            WriteError::ReadOnly => "the driver takes no node description".into(),
            WriteError::NotStored => "the card accepts the write and keeps other text".into(),
            WriteError::Failed(words) => words.clone(),
            WriteError::Fault(fault) => fault.explain(),
        }
    }
}

impl Explain for PortError {
    fn explain(&self) -> String {
        match self {
            PortError::Moved => "the port's link has just changed".into(),
            PortError::NoUmad => "the port has no umad device; load ib_umad".into(),
            PortError::NotRoot => "only root may ask the SA".into(),
            PortError::Fault(fault) => fault.explain(),
        }
    }
}

impl Explain for SaError {
    fn explain(&self) -> String {
        match self {
            SaError::Silent => {
                "the SA does not answer; if this lasts, check that the SM is running, with sminfo".into()
            }
            SaError::Ignored => {
                "the SA answers other queries but not NodeRecord, as under NVIDIA's enhanced trust model".into()
            }
            SaError::NoRecord => "the SA has no record of this port; look for its GUID in the SM's log".into(),
            SaError::VirtualPort => "the SA has no record of this port, which is a virtual one".into(),
            SaError::Busy => "the SA says that it is busy; try again later".into(),
            SaError::LongQueue(_) => "the SA has a long queue, which we do not add to; try again later".into(),
            SaError::NoSm(lid) => format!("no SM is running at LID {lid}; start it again, or start a standby"),
            SaError::Unsupported => "the SA does not support the query; check the name on the SM's side".into(),
            SaError::Rejected(status) => {
                format!("the SA refuses the query: {} (status {status:#06x})", refusal(*status))
            }
            SaError::Port(error) => error.explain(),
        }
    }
}

/// The low byte is common to all MADs, and the high one is the SA's own.
fn refusal(status: u16) -> &'static str {
    match (status >> 8 & 0x7f, status >> 2 & 0x7, status & 0x3) {
        (1, ..) => "it is out of resources",
        (2, ..) => "it calls the request invalid",
        (3, ..) => "it has no such record",
        (4, ..) => "several records match, so look for a duplicate GUID",
        (5, ..) => "it calls a GID invalid",
        (6, ..) => "it wants more fields in the request",
        (7, ..) => "it denies this host access, so see the SM's security settings",
        (_, 1, _) => "it speaks another version of the protocol",
        (_, 2 | 3, _) => "it does not support the request",
        (_, 7, _) => "it calls a field of the request invalid",
        (_, _, 2 | 3) => "it redirects to another port, which we do not follow",
        (_, _, 1) => "it is busy",
        _ => "the cause is its maker's own, so see the SM's log",
    }
}

impl Explain for SmpError {
    fn explain(&self) -> String {
        match self {
            SmpError::NoQp0 => {
                "the port cannot send subnet management packets, as is usual for a virtual function".into()
            }
            SmpError::Port(error) => error.explain(),
        }
    }
}

impl Explain for TrapError {
    fn explain(&self) -> String {
        match self {
            TrapError::TooSoon => "another nodedescd has just sent a trap from this port".into(),
            TrapError::NoMask(error) => format!("a trap needs the port's capability mask, and {}", error.explain()),
            TrapError::Smp(SmpError::NoQp0) => "the port cannot send InfiniBand traps".into(),
            TrapError::Smp(error) => error.explain(),
        }
    }
}

/// In the largest unit that fits twice, as in `90 s` and `3 min`.
pub fn span(time: Duration) -> String {
    match time.as_secs_f64() {
        ..0.9995 => format!("{} ms", time.as_millis()),
        seconds @ ..120.0 => format!("{seconds:.0} s"),
        seconds @ ..7200.0 => format!("{:.0} min", seconds / 60.0),
        seconds => format!("{:.0} h", seconds / 3600.0),
    }
}
