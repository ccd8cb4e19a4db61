//! Where the system's files are, so that tests can stand a tree of their own in its place.

use std::path::PathBuf;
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
    pub fn system() -> Root {
        Root::new("/")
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
