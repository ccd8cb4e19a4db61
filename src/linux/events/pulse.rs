//! The daemon's last sign of life, by which `health` tells for how long it has been dead or hung.
//!
//! A file holds the second of the monotonic clock by which the daemon will have written it again. That is its next
//! slow poll, so the file costs no wake-up; with the poll off, it is blank until the daemon exits.

use std::fs::{OpenOptions, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::time::Duration;

use super::run_dir;
use crate::linux::clock;
use crate::linux::root::Root;
use crate::model::Moment;

const FILE: &str = "alive-until";

pub struct Pulse {
    root: Root,
    promised: Option<Option<Moment>>,
}

impl Pulse {
    pub fn new(root: &Root) -> Pulse {
        Pulse { root: root.clone(), promised: None }
    }

    pub fn promise(&mut self, next: Option<Moment>) {
        if self.promised.replace(next) != Some(next) {
            self.write(next).ok();
        }
    }

    /// In place and at one length, which works on a full file system too.
    fn write(&self, next: Option<Moment>) -> io::Result<()> {
        let mut file = run_dir::open_private(&self.root, FILE)?;
        let second = next.map(|next| next.0.as_secs().to_string()).unwrap_or_default();
        file.write_all(format!("{second:>20}\n").as_bytes())?;
        file.set_permissions(Permissions::from_mode(0o644))
    }
}

impl Drop for Pulse {
    fn drop(&mut self) {
        self.promise(Some(clock::now()));
    }
}

/// When the daemon was due, or exited. `None` if it has not said.
pub fn alive_until(root: &Root) -> Option<Moment> {
    let mut text = String::new();
    let opened = OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK).open(root.run_file(FILE));
    opened.ok()?.take(64).read_to_string(&mut text).ok()?;
    Some(Moment(Duration::from_secs(text.trim().parse().ok()?)))
}
