//! The locks under `/run` that leave a host with one writer.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use rustix::fs::{FlockOperation, flock};
use rustix::io::Errno;

use super::root::Root;
use super::run_dir;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Daemon,
    /// It writes only while there is no daemon: `--once` by itself, or `--standby`.
    Substitute,
}

impl Role {
    fn file_name(self) -> &'static str {
        match self {
            // Daemons of all releases keep each other out by this name.
            Role::Daemon => "daemon.lock",
            Role::Substitute => "substitute.lock",
        }
    }

    /// Whether some process has this role now. Only root can tell.
    pub fn is_taken(self, root: &Root) -> bool {
        let file = File::open(root.run_file(self.file_name()));
        file.is_ok_and(|file| flock(&file, FlockOperation::NonBlockingLockShared) == Err(Errno::WOULDBLOCK))
    }
}

pub struct Lock {
    root: Root,
    pub role: Role,
    file: Option<File>,
}

/// What has come of [`Lock::hold`].
#[derive(Debug)]
pub enum Hold {
    Kept,
    /// For the first time, or again after its file was removed.
    Acquired,
    TakenByOther,
    /// `/run` is read-only, for example.
    Unavailable(io::Error),
}

impl Lock {
    /// It is not held yet.
    pub fn new(root: &Root, role: Role) -> Lock {
        Lock { root: root.clone(), role, file: None }
    }

    /// A lock whose file has been removed keeps nobody out, so this is for every round of work.
    pub fn hold(&mut self) -> Hold {
        match self.role {
            Role::Substitute if Role::Daemon.is_taken(&self.root) => Hold::TakenByOther,
            Role::Substitute => self.try_hold(),
            Role::Daemon => {
                // A daemon that was killed a moment ago may still hold it, and so does whoever is just looking.
                for _ in 0..20 {
                    match self.try_hold() {
                        Hold::TakenByOther => std::thread::sleep(Duration::from_millis(25)),
                        hold => return hold,
                    }
                }
                Hold::TakenByOther
            }
        }
    }

    fn try_hold(&mut self) -> Hold {
        let inode = |metadata: io::Result<fs::Metadata>| metadata.ok().map(|metadata| metadata.ino());
        let in_place = inode(fs::metadata(self.root.run_file(self.role.file_name())));
        if self.file.as_ref().is_some_and(|file| inode(file.metadata()) == in_place) {
            return Hold::Kept;
        }
        let locked = run_dir::open_private(&self.root, self.role.file_name()).and_then(|file| {
            flock(&file, FlockOperation::NonBlockingLockExclusive)?;
            Ok(file)
        });
        match locked {
            Ok(file) => {
                self.file = Some(file);
                Hold::Acquired
            }
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Hold::TakenByOther,
            Err(error) => Hold::Unavailable(error),
        }
    }
}
