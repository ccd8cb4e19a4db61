//! The daemon's last sign of life, by which `health` tells for how long it has been dead or hung.
//!
//! A file holds the second of the monotonic clock by which the daemon will have written it again. That is its next
//! slow poll, so the file costs no wake-up; with the poll off, it is blank until the daemon exits.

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
            let second = next.map(|next| next.0.as_secs().to_string()).unwrap_or_default();
            run_dir::write(&self.root, FILE, format!("{second:>20}\n").as_bytes()).ok();
        }
    }
}

impl Drop for Pulse {
    fn drop(&mut self) {
        self.promise(Some(clock::now()));
    }
}

/// When the daemon was due, or exited. `None` if it has not said.
pub fn alive_until(root: &Root) -> Option<Moment> {
    let second = String::from_utf8(run_dir::read(root, FILE)).ok()?.trim().parse().ok()?;
    Some(Moment(Duration::from_secs(second)))
}
