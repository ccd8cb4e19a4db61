//! Where the system's files are, so that tests can stand a tree of their own in its place.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub const RUN_DIRECTORY: &str = "/run/nodedescd";

#[derive(Clone, Debug)]
pub struct Root {
    path: PathBuf,
    /// Whether this process has seen the directory under `/run`.
    pub(super) had_run_directory: Arc<AtomicBool>,
}

impl Root {
    /// `/`, unless a test has named a tree of its own.
    pub fn from_environment() -> Root {
        Root::new(std::env::var_os("NODEDESCD_TEST_ROOT").unwrap_or("/".into()))
    }

    /// The user who may write the cards: root, or whoever owns a test's tree.
    pub fn administrator(&self) -> u32 {
        if self.path == Path::new("/") { 0 } else { self.path.metadata().map_or(0, |tree| tree.uid()) }
    }

    /// Whether we are that user.
    pub fn is_privileged(&self) -> bool {
        rustix::process::geteuid().as_raw() == self.administrator()
    }

    pub fn new(path: impl Into<PathBuf>) -> Root {
        Root { path: path.into(), had_run_directory: Arc::default() }
    }

    /// `path` is as on a real system.
    pub fn join(&self, path: &str) -> PathBuf {
        self.path.join(path.trim_start_matches('/'))
    }

    pub fn run_file(&self, name: &str) -> PathBuf {
        self.join(RUN_DIRECTORY).join(name)
    }
}
