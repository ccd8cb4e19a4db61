//! What can be set, and the defaults.

use std::path::PathBuf;
use std::time::Duration;

use crate::naming::{Ignored, Rules};

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub rules: Rules,
    pub host: HostSource,
    /// Hostnames that are never published, beside the well-known ones.
    pub placeholders: Vec<String>,
    pub audit_ignore: Ignored,
    /// Whether to replace a name that another program has written.
    pub mend: bool,
    pub poll_interval: Option<Duration>,
    pub verify: Verify,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HostSource {
    Kernel,
    Label(String),
    File(PathBuf),
}

/// When to ask again about a port that was right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verify {
    Never,
    BySize,
    Every(Duration),
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            rules: Rules::default(),
            host: HostSource::Kernel,
            placeholders: Vec::new(),
            audit_ignore: Ignored::default(),
            mend: true,
            // Short enough to have a new master SM right within 30 s.
            poll_interval: Some(Duration::from_secs(20)),
            verify: Verify::BySize,
        }
    }
}
