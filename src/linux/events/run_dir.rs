//! The few files that nodedescd's processes share under `/run`. Names come out right without them.

use std::collections::BTreeSet;
use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};

use crate::linux::root::{RUN_DIRECTORY, Root};
use crate::model::DeviceId;

const READ_ONLY: &str = "read-only";

/// Anyone may enter it, whatever the umask.
pub(in crate::linux) fn create(root: &Root) -> io::Result<()> {
    let directory = root.join(RUN_DIRECTORY);
    if directory.is_dir() {
        return Ok(());
    }
    fs::create_dir_all(&directory)?;
    fs::set_permissions(directory, Permissions::from_mode(0o755))
}

/// For root alone, since whoever can open a file can lock it.
pub(in crate::linux) fn open_private(root: &Root, name: &str) -> io::Result<File> {
    create(root)?;
    OpenOptions::new().read(true).write(true).create(true).truncate(false).mode(0o600).open(root.run_file(name))
}

/// Only a write shows that a driver takes no name, and `status` must not try one.
pub fn note_read_only(root: &Root, devices: &BTreeSet<DeviceId>) -> io::Result<()> {
    let mut file = open_private(root, READ_ONLY)?;
    file.set_len(0)?;
    file.write_all(&serde_json::to_vec(devices)?)?;
    file.set_permissions(Permissions::from_mode(0o644))
}

pub fn read_only(root: &Root) -> BTreeSet<DeviceId> {
    let mut bytes = Vec::new();
    let opened = OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK).open(root.run_file(READ_ONLY));
    opened.and_then(|mut file| file.read_to_end(&mut bytes)).ok();
    serde_json::from_slice(&bytes).unwrap_or_default()
}
