//! The gap between a port's traps, across processes.

use nodedescd::linux::calls::trap_gap;
use nodedescd::linux::{clock, run_dir};
use nodedescd::model::{Guid, Moment, TrapError};

use crate::*;

#[test]
fn the_gap_outlasts_the_removal_of_its_note() {
    let tree = Tree::new();
    tree.run(async |pool| {
        // As a daemon does at its start.
        run_dir::write(pool.root(), "file", b"text").unwrap();
        let directory = tree.path("/run/nodedescd");
        let traps = move |worker: &_| {
            let first = trap_gap::keep(worker, Guid(1), 1, || Ok(()));
            fs::remove_dir_all(&directory).unwrap();
            [first, trap_gap::keep(worker, Guid(1), 1, || Ok(()))]
        };
        assert_eq!(pool.run(DEADLINE, traps).await.unwrap(), [Ok(()), Err(TrapError::TooSoon)]);
    });
}

#[test]
fn traps_of_different_processes_stay_apart_with_or_without_run() {
    for has_run in [true, false] {
        let tree = Tree::new();
        if !has_run {
            tree.write("/run", "not a directory");
        }
        let trap = |worker: &_| {
            let mut sent_at = Moment::BOOT;
            let send = || {
                sent_at = clock::now();
                Ok(())
            };
            trap_gap::keep(worker, Guid(1), 1, send).map(|()| sent_at)
        };
        let mut times = Vec::new();
        while times.len() < 2 {
            match tree.run(async |pool| pool.run(DEADLINE, trap).await).unwrap() {
                Ok(sent_at) => times.push(sent_at),
                Err(error) => assert_eq!(error, TrapError::TooSoon),
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        assert!(times[1].since(times[0]) > Duration::from_secs(5), "{times:?}");
    }
}
