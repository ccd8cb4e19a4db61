//! The daemon's two sockets under `/run`.
//!
//! They speak alike. But a socket has one queue of callers, which any user could keep full, so root has its own.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;

use tokio::net::{UnixListener, UnixStream};

use super::root::Root;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Socket {
    RootOnly,
    Public,
}

impl Socket {
    fn path(self, root: &Root) -> PathBuf {
        root.run_file(match self {
            Socket::RootOnly => "control",
            // Commands find a daemon of another release by this name.
            Socket::Public => "socket",
        })
    }

    /// It tells one socket of this name from the next. `None` if there is none.
    pub fn inode(self, root: &Root) -> Option<u64> {
        fs::symlink_metadata(self.path(root)).ok().map(|metadata| metadata.ino())
    }

    /// For whoever holds the lock, since it replaces any that is there.
    pub fn listen(self, root: &Root) -> io::Result<UnixListener> {
        let path = self.path(root);
        fs::remove_file(&path).ok();
        let listener = UnixListener::bind(&path)?;
        fs::set_permissions(&path, Permissions::from_mode(if self == Socket::Public { 0o666 } else { 0o600 }))?;
        Ok(listener)
    }

    /// `WouldBlock` is a daemon whose queue is full.
    pub async fn connect(self, root: &Root) -> io::Result<UnixStream> {
        UnixStream::connect(self.path(root)).await
    }
}
