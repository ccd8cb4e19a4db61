//! Which text each device should carry, and what makes a name good or bad.

mod card_word;
mod claimant;
pub mod description;
mod fit;
mod format;
mod host_words;
pub mod hostname;
mod ignored;
mod numbers;
mod pattern;
mod plan;
pub mod quality;
mod rules;

pub use claimant::Claimant;
pub use description::Description;
pub use fit::looks_shortened;
pub use format::{Format, FormatError};
pub use host_words::HostWords;
pub use hostname::Hostname;
pub use ignored::Ignored;
pub use numbers::{Numbering, Renumbering};
pub use plan::{Candidate, NameWarning, Plan, Wanted, plan};
pub use rules::{Choice, DeviceRule, Rules};
