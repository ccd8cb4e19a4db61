//! How each kind of call can fail. `output` has the words for these.

use std::fmt::Display;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::ids::Lid;

/// What any call can meet.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fault {
    /// The device is being added, renamed or removed.
    Unsettled,
    WorkerKilled,
    /// The call outlasted every timeout of its own.
    Hung(Duration),
    /// What was being done, and the system's own words.
    System(String),
}

impl Fault {
    /// For `map_err`.
    pub fn cannot<E: Display>(action: impl Display) -> impl FnOnce(E) -> Fault {
        move |error| Fault::System(format!("cannot {action}: {error}"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum WriteError {
    /// The driver takes no description.
    ReadOnly,
    /// The write succeeded, and the card holds other text.
    NotStored,
    /// The driver or the firmware failed the write, in these words.
    Failed(String),
    Fault(Fault),
}

/// Why no MAD could be sent from a port.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PortError {
    /// The port is no longer attached as it was.
    Moved,
    NoUmad,
    NotRoot,
    Fault(Fault),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SaError {
    Silent,
    /// It answers probes, and drops the query.
    Ignored,
    NoRecord,
    /// It has no record, and the port is a virtual one, of which it need have none.
    VirtualPort,
    Busy,
    /// A probe took this long, so we did not add to its queue.
    LongQueue(Duration),
    /// The SM's host answers, and its SM has gone.
    NoSm(Lid),
    /// It answers probes, and has no such query.
    Unsupported,
    Rejected(u16),
    Port(PortError),
}

/// Of a subnet management packet.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SmpError {
    NoQp0,
    Port(PortError),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TrapError {
    /// Another process has just sent one.
    TooSoon,
    /// The SA would not give the capability mask, and a wrong one makes the SM sweep.
    NoMask(SaError),
    Smp(SmpError),
}

/// Lets `?` wrap an error in each of the wider ones that can hold it.
macro_rules! wrap {
    ($($inner:ty => $outer:ty: $wrap:expr;)*) => {$(
        impl From<$inner> for $outer {
            fn from(error: $inner) -> $outer {
                $wrap(error.into())
            }
        }
    )*};
}

wrap! {
    Fault => WriteError: WriteError::Fault;
    Fault => PortError: PortError::Fault;
    Fault => SaError: SaError::Port;
    Fault => SmpError: SmpError::Port;
    Fault => TrapError: TrapError::Smp;
    PortError => SaError: SaError::Port;
    PortError => SmpError: SmpError::Port;
    PortError => TrapError: TrapError::Smp;
    SmpError => TrapError: TrapError::Smp;
}
