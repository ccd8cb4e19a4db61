//! Which text each device should carry, and what makes a name good or bad.

mod card_word;
pub mod description;
mod fit;
mod format;
pub mod host;
mod ignored;
mod numbers;
mod plan;
pub mod quality;
mod rules;

pub use description::Description;
pub use format::{Format, FormatError};
pub use host::Host;
pub use ignored::Ignored;
pub use numbers::{Claimant, Numbering};
pub use plan::{Candidate, Plan, Wanted, Warning, plan, warnings};
pub use rules::{Choice, DeviceRule, Rules};
