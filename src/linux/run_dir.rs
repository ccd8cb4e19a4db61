//! The few files that nodedescd's processes share under `/run`. Names come out right without them.

use std::fs::{self, File, OpenOptions, Permissions};
use std::io;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::sync::atomic::Ordering;
use std::time::SystemTime;

use super::root::{RUN_DIRECTORY, Root};
use super::{clock, whole_file};
use crate::model::Moment;

const REMADE: &str = "remade";

/// Anyone may enter it, whatever the umask.
fn create(root: &Root) -> io::Result<()> {
    let directory = root.join(RUN_DIRECTORY);
    if !directory.is_dir() {
        fs::create_dir_all(&directory)?;
        fs::set_permissions(directory, Permissions::from_mode(0o755))?;
        if root.had_run_directory.load(Ordering::Relaxed) {
            stamp(&File::create(root.run_file(REMADE))?)?;
        }
    }
    root.had_run_directory.store(true, Ordering::Relaxed);
    Ok(())
}

/// When the directory was made again after its removal, and so what it held until then is unknown.
pub(super) fn remade_at(root: &Root) -> Option<Moment> {
    stamped_at(&File::open(root.run_file(REMADE)).ok()?).ok()
}

/// The monotonic time goes into the file's own time stamp, which a full file system still takes.
pub(super) fn stamp(file: &File) -> io::Result<()> {
    file.set_modified(SystemTime::UNIX_EPOCH + clock::now().0)
}

pub(super) fn stamped_at(file: &File) -> io::Result<Moment> {
    Ok(Moment(file.metadata()?.modified()?.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()))
}

/// For root alone, since whoever can open a file can lock it.
pub(super) fn open_private(root: &Root, name: &str) -> io::Result<File> {
    create(root)?;
    OpenOptions::new().read(true).write(true).create(true).truncate(false).mode(0o600).open(root.run_file(name))
}

/// Anyone may read it. A file that is so already is left alone.
pub fn write(root: &Root, name: &str, content: &[u8]) -> io::Result<()> {
    if read(root, name) == content {
        return Ok(());
    }
    create(root)?;
    whole_file::replace(&root.run_file(name), content)
}

/// Empty if there is none.
pub fn read(root: &Root, name: &str) -> Vec<u8> {
    fs::read(root.run_file(name)).unwrap_or_default()
}
