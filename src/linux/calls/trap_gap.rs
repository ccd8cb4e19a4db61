//! Keeping a port's traps apart where the engine cannot: across processes, and across driver reloads.

use std::fs::File;
use std::io;
use std::time::Duration;

use rustix::fs::{FlockOperation, flock};

use crate::linux::clock;
use crate::linux::pool::Worker;
use crate::linux::run_dir;
use crate::model::{Guid, Moment, PortNumber, TRAP_GAP, TrapError};

/// Less than the engine's own gap, so that a lone engine is never refused.
const GAP: Duration = TRAP_GAP.saturating_sub(Duration::from_millis(250));

/// Calls `send`, unless the port has just had a trap.
pub fn keep(
    worker: &Worker,
    node: Guid,
    port: PortNumber,
    send: impl FnOnce() -> Result<(), TrapError>,
) -> Result<(), TrapError> {
    let name = format!("trap-{node}-{port}");
    match open_turn(worker, &name) {
        Ok(Some(file)) => {
            let sent = send();
            // Again, in case the sending was held up.
            run_dir::stamp(&file).ok();
            sent
        }
        Ok(None) => Err(TrapError::TooSoon),
        Err(_) => {
            // With nowhere to look the last trap up, only a whole gap rules out that of an earlier process.
            std::thread::sleep(GAP);
            send()
        }
    }
}

/// The locked file, if it is our turn.
fn open_turn(worker: &Worker, name: &str) -> io::Result<Option<File>> {
    let file = run_dir::open_private(&worker.root, name)?;
    flock(&file, FlockOperation::LockExclusive)?;
    let is_recent = |at: Moment| (at..at + GAP).contains(&clock::now());
    // A trap's time stamp may have gone with the directory.
    if is_recent(run_dir::stamped_at(&file)?) || run_dir::remade_at(&worker.root).is_some_and(is_recent) {
        return Ok(None);
    }
    // Before sending, in case we are killed.
    run_dir::stamp(&file)?;
    Ok(Some(file))
}
