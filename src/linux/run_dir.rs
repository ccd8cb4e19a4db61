//! The few files that nodedescd's processes share under `/run`. Names come out right without them.

use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::sync::atomic::Ordering;
use std::time::SystemTime;

use crate::linux::clock;
use crate::linux::root::{RUN_DIRECTORY, Root};
use crate::model::Moment;

const REMADE: &str = "remade";

/// Anyone may enter it, whatever the umask.
pub(in crate::linux) fn create(root: &Root) -> io::Result<()> {
    let directory = root.join(RUN_DIRECTORY);
    if !directory.is_dir() {
        fs::create_dir_all(&directory)?;
        fs::set_permissions(directory, Permissions::from_mode(0o755))?;
        if root.had_run_directory.load(Ordering::Relaxed) {
            note_time(&File::create(root.run_file(REMADE))?)?;
        }
    }
    root.had_run_directory.store(true, Ordering::Relaxed);
    Ok(())
}

/// When the directory was made again after its removal, and so what it held until then is unknown.
pub(in crate::linux) fn remade_at(root: &Root) -> Option<Moment> {
    noted_time(&File::open(root.run_file(REMADE)).ok()?).ok()
}

/// The monotonic time goes into the file's own time stamp, which a full file system still takes.
pub(in crate::linux) fn note_time(file: &File) -> io::Result<()> {
    file.set_modified(SystemTime::UNIX_EPOCH + clock::now().0)
}

pub(in crate::linux) fn noted_time(file: &File) -> io::Result<Moment> {
    Ok(Moment(file.metadata()?.modified()?.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()))
}

/// For root alone, since whoever can open a file can lock it.
pub(in crate::linux) fn open_private(root: &Root, name: &str) -> io::Result<File> {
    create(root)?;
    OpenOptions::new().read(true).write(true).create(true).truncate(false).mode(0o600).open(root.run_file(name))
}

/// Anyone may read it. It is written in place, so one of the old length fits even on a full file system.
pub fn write_note(root: &Root, name: &str, note: &[u8]) -> io::Result<()> {
    let mut file = open_private(root, name)?;
    file.write_all(note)?;
    file.set_len(note.len() as u64)?;
    file.set_permissions(Permissions::from_mode(0o644))
}

/// Empty if there is none.
pub fn read_note(root: &Root, name: &str) -> Vec<u8> {
    let mut note = Vec::new();
    let opened = OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK).open(root.run_file(name));
    opened.and_then(|mut file| file.read_to_end(&mut note)).ok();
    note
}
