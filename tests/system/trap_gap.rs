//! The gap between a port's traps, across processes.

use nodedescd::linux::calls::trap_gap;
use nodedescd::linux::run_dir;
use nodedescd::model::{Guid, TrapError};

use crate::*;

#[test]
fn the_gap_outlasts_the_removal_of_its_note() {
    let tree = Tree::new();
    tree.run(async |pool| {
        // As a daemon does at its start.
        run_dir::write_note(pool.root(), "note", b"").unwrap();
        let directory = tree.path("/run/nodedescd");
        let traps = move |worker: &_| {
            let first = trap_gap::keep(worker, Guid(1), 1, || Ok(()));
            fs::remove_dir_all(&directory).unwrap();
            [first, trap_gap::keep(worker, Guid(1), 1, || Ok(()))]
        };
        assert_eq!(pool.run(DEADLINE, traps).await.unwrap(), [Ok(()), Err(TrapError::TooSoon)]);
    });
}
