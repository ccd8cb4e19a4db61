//! What shows whether the kernel's hostname is the machine's own.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct HostnameClues {
    /// The lines of `/etc/hostname`.
    pub configured: Vec<String>,
    /// The name that an initramfs took from its own `/etc/hostname`, and left behind.
    pub inherited: Vec<String>,
    /// What the distribution calls a host that has no name.
    pub fallbacks: Vec<String>,
    pub kernel_command_line: String,
    pub is_in_initramfs: bool,
    /// We run in a container, and it has a hostname of its own.
    pub is_containers_name: bool,
}
