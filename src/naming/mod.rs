//! Which text each device should carry, and what makes a name good or bad.

pub mod description;
mod fit;
mod format;
pub mod host;
mod numbers;
mod plan;
pub mod quality;
mod rules;

pub use description::Description;
pub use format::{Format, FormatError};
pub use host::Host;
pub use numbers::{Claimant, Numbering};
pub use plan::{Candidate, Plan, Wanted, Warning, plan};
pub use rules::{Choice, DeviceRule, Rules};
