//! The parts that make system calls, without root: real workers and sockets, and a tree that stands for the host's files.

mod devices;
mod hostnames;
mod netlink;
mod pool;
mod socket;
mod trap_gap;

use std::fs;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use nodedescd::app::runtime::block_on;
use nodedescd::linux::pool::Pool;
use nodedescd::linux::root::Root;
use tempfile::TempDir;

/// Far beyond what anything here needs.
const DEADLINE: Duration = Duration::from_secs(60);

struct Tree {
    directory: TempDir,
    _turn: MutexGuard<'static, ()>,
}

impl Tree {
    /// One at a time, since a worker holds every test's descriptors for a moment.
    fn new() -> Tree {
        static TURN: Mutex<()> = Mutex::new(());
        Tree { directory: TempDir::new().unwrap(), _turn: TURN.lock().unwrap_or_else(PoisonError::into_inner) }
    }

    fn root(&self) -> Root {
        Root::new(self.directory.path())
    }

    /// Its directory is made.
    fn path(&self, path: &str) -> PathBuf {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        fs::write(self.path(path), content).unwrap();
        self.path(path)
    }

    fn run<T>(&self, test: impl AsyncFnOnce(&Pool) -> T) -> T {
        let pool = Pool::new(self.root());
        block_on(async { Ok(tokio::time::timeout(DEADLINE, test(&pool)).await.expect("the test is stuck")) }).unwrap()
    }
}
