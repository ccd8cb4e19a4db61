//! Settings, from text that somebody else has read.

mod file;
mod settings;
mod sources;

pub use settings::{HostSource, Settings, Verify};
pub use sources::{FORMAT_VARIABLE, FormatSource, Sources};
