//! The values that every other part shares.

mod device;
mod error;
mod exit;
mod hostname;
mod ids;
mod job;
mod port;
mod text;
mod time;

pub use device::{Adapter, Driver, Identity, Properties, is_virtual_function};
pub use error::{Fault, PortError, SaError, SmpError, TrapError, WriteError};
pub use exit::{Exit, Fatal};
pub use hostname::HostnameClues;
pub use ids::{DeviceId, Guid, Lid, PortNumber};
pub use job::{Answer, Job, QueryPlan, Reply, SA_TIMEOUT, TRAP_GAP, Write};
pub use port::{Attachment, LocalPort, PortState};
pub use text::{Printable, Text, cut};
pub use time::{Moment, backoff, earliest};
