//! The parts that make system calls, without root: real workers and sockets, and a tree that stands for the host's files.

mod devices;
mod hostnames;
mod netlink;
mod pool;
mod socket;
mod trap_gap;
mod tree;

use std::fs;
use std::ops::Deref;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use nodedescd::app::runtime::block_on;
use nodedescd::linux::pool::Pool;
use tempfile::TempDir;
use tree::Files;

/// Far beyond what anything here needs.
const DEADLINE: Duration = Duration::from_secs(60);

struct Tree {
    files: Files,
    _turn: MutexGuard<'static, ()>,
}

impl Deref for Tree {
    type Target = Files;

    fn deref(&self) -> &Files {
        &self.files
    }
}

impl Tree {
    /// One at a time, since a worker holds every test's descriptors for a moment.
    fn new() -> Tree {
        static TURN: Mutex<()> = Mutex::new(());
        Tree { files: Files(TempDir::new().unwrap()), _turn: TURN.lock().unwrap_or_else(PoisonError::into_inner) }
    }

    fn run<T>(&self, test: impl AsyncFnOnce(&Pool) -> T) -> T {
        let pool = Pool::new(self.root());
        block_on(async { Ok(tokio::time::timeout(DEADLINE, test(&pool)).await.expect("the test is stuck")) }).unwrap()
    }
}
