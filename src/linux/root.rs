//! Where the system's files are, so that tests can stand a tree of their own in its place.

use std::path::PathBuf;

pub const RUN_DIRECTORY: &str = "/run/nodedescd";

#[derive(Clone, Debug)]
pub struct Root(PathBuf);

impl Root {
    pub fn system() -> Root {
        Root::new("/")
    }

    pub fn new(path: impl Into<PathBuf>) -> Root {
        Root(path.into())
    }

    /// `path` is as on a real system.
    pub fn join(&self, path: &str) -> PathBuf {
        self.0.join(path.trim_start_matches('/'))
    }

    pub fn run_file(&self, name: &str) -> PathBuf {
        self.join(RUN_DIRECTORY).join(name)
    }
}
