//! What nodedescd's processes tell each other under `/run`. Names come out right without it.

use std::fs::{self, File, OpenOptions, Permissions, TryLockError};
use std::io::{self, Read, Write};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::time::Duration;

use super::clock;
use crate::engine::TRAP_GAP;
use crate::ids::Guid;
use crate::time::Moment;

pub const DIRECTORY: &str = "/run/nodedescd";
const STATE: &str = "state.json";

/// For root alone, since whoever can open a file can lock it.
fn open_private(name: &str) -> io::Result<File> {
    fs::create_dir_all(DIRECTORY)?;
    OpenOptions::new()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .mode(0o600)
        .open(Path::new(DIRECTORY).join(name))
}

/// The lock that makes a daemon the only one, or `None` if another has it. Death releases it.
pub fn lock_daemon() -> io::Result<Option<File>> {
    let file = open_private("daemon.lock")?;
    // A daemon that was killed a moment ago, or a worker that it had just forked, may still have it.
    for _ in 0..20 {
        match file.try_lock() {
            Ok(()) => return Ok(Some(file)),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(25)),
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
    Ok(None)
}

/// Replaces the published state. Readers take its author to be running while the result is kept.
pub fn publish(state: &[u8]) -> io::Result<File> {
    let draft = format!("{STATE}.{}", std::process::id());
    let draft_path = Path::new(DIRECTORY).join(&draft);
    let mut file = open_private(&draft)?;
    let mut finish = || {
        file.lock()?;
        file.set_len(0)?;
        file.write_all(state)?;
        file.set_permissions(Permissions::from_mode(0o644))?;
        fs::rename(&draft_path, Path::new(DIRECTORY).join(STATE))
    };
    finish().inspect_err(|_| drop(fs::remove_file(&draft_path)))?;
    Ok(file)
}

/// Whether the file has been neither replaced nor removed.
pub fn is_in_place(file: &File) -> bool {
    file.metadata().map_or(true, |metadata| metadata.nlink() > 0)
}

/// The published state, and whether its author is running.
pub fn read_published() -> io::Result<(Vec<u8>, bool)> {
    loop {
        let mut file = File::open(Path::new(DIRECTORY).join(STATE))?;
        let is_live = matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
        // The author lets go of a file once it has put a newer one in its place.
        if is_live || is_in_place(&file) {
            let mut state = Vec::new();
            file.read_to_end(&mut state)?;
            return Ok((state, is_live));
        }
    }
}

/// Calls `send`, unless the port has just had a trap. This keeps traps apart where the engine
/// cannot: across processes, and across driver reloads.
pub fn space_traps<T>(port: Guid, send: impl FnOnce() -> T) -> Option<T> {
    // Less than the engine's own gap, so that a lone engine is never refused.
    let gap = TRAP_GAP - Duration::from_millis(250);
    let Ok(file) = open_private(&format!("trap-{port}")).and_then(|file| file.lock().map(|()| file)) else {
        return Some(send());
    };
    let (now, mut bytes) = (clock::now(), [0; 8]);
    let last = file.read_exact_at(&mut bytes, 0).map(|()| Moment(Duration::from_millis(u64::from_ne_bytes(bytes))));
    if last.is_ok_and(|last| last <= now && now < last + gap) {
        return None;
    }
    // Before, in case we are killed; and after, in case the sending was held up.
    let note_time = || file.write_all_at(&(clock::now().0.as_millis() as u64).to_ne_bytes(), 0).ok();
    note_time();
    let sent = send();
    note_time();
    Some(sent)
}
