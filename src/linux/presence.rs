//! How a daemon is found, and kept the only one.
//!
//! It listens on a socket under `/run`, and holds a lock there. Since `/run` can be removed, full or
//! read-only, it also listens on the same name in the abstract namespace, which only death releases.
//! Any user can take an abstract name, so only root's counts.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::path::PathBuf;
use std::time::Duration;

use rustix::fs::{FlockOperation, flock};
use rustix::io::Errno;
use rustix::net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType};

use super::run_dir;
use crate::linux::root::Root;

const SOCKET: &str = "socket";
const LOCK: &str = "daemon.lock";

pub struct Presence {
    root: Root,
    lock: Option<File>,
    /// The inode of our socket under `/run`.
    socket: Option<u64>,
}

/// Whether a daemon has run since the host's start, as far as `/run` can tell.
pub fn has_daemon_run(root: &Root) -> bool {
    root.run_file(LOCK).exists()
}

impl Presence {
    /// With the abstract socket, if that can be had. `None` if another daemon is running.
    pub fn claim(root: &Root) -> Option<(Presence, Option<UnixListener>)> {
        // A daemon that was killed a moment ago, or a worker that it had just forked, may still hold both.
        for _ in 0..20 {
            let name = SocketAddr::from_abstract_name(socket_path(root).as_os_str().as_bytes());
            let listener = name.and_then(|name| UnixListener::bind_addr(&name));
            if listener.is_ok() || connect_abstract(root).is_err() {
                match lock(root) {
                    Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                    lock => {
                        return Some((Presence { root: root.clone(), lock: lock.ok(), socket: None }, listener.ok()));
                    }
                }
            }
            // The loop has not begun.
            std::thread::sleep(Duration::from_millis(25));
        }
        None
    }

    /// Puts back what is missing under `/run`, and gives the listener if that is new.
    pub fn restore(&mut self) -> io::Result<Option<UnixListener>> {
        let inode = |path: PathBuf| fs::symlink_metadata(path).ok().map(|metadata| metadata.ino());
        let held = self.lock.as_ref().and_then(|lock| lock.metadata().ok());
        if held.is_none_or(|held| inode(self.root.run_file(LOCK)) != Some(held.ino())) {
            self.lock = Some(lock(&self.root)?);
        }
        let path = socket_path(&self.root);
        if self.socket.is_some() && inode(path.clone()) == self.socket {
            return Ok(None);
        }
        fs::remove_file(&path).ok();
        let listener = UnixListener::bind(&path)?;
        fs::set_permissions(&path, Permissions::from_mode(0o666))?;
        self.socket = inode(path);
        Ok(Some(listener))
    }
}

fn socket_path(root: &Root) -> PathBuf {
    root.run_file(SOCKET)
}

fn lock(root: &Root) -> io::Result<File> {
    let file = run_dir::open_private(root, LOCK)?;
    flock(&file, FlockOperation::NonBlockingLockExclusive)?;
    Ok(file)
}

/// A line to the daemon, which does not block. `WouldBlock` is a daemon that has stopped taking calls.
pub fn connect(root: &Root) -> io::Result<UnixStream> {
    match connect_to(SocketAddrUnix::new(socket_path(root))) {
        Err(error) if error.kind() != io::ErrorKind::WouldBlock => connect_abstract(root),
        connected => connected,
    }
}

fn connect_abstract(root: &Root) -> io::Result<UnixStream> {
    // A full queue does not tell whose socket it is.
    connect_to(SocketAddrUnix::new_abstract_name(socket_path(root).as_os_str().as_bytes()))
        .or(Err(io::ErrorKind::ConnectionRefused.into()))
}

fn connect_to(address: Result<SocketAddrUnix, Errno>) -> io::Result<UnixStream> {
    let flags = SocketFlags::NONBLOCK | SocketFlags::CLOEXEC;
    let socket = net::socket_with(AddressFamily::UNIX, SocketType::STREAM, flags, None)?;
    net::connect(&socket, &address?)?;
    if !is_trusted(&socket) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    Ok(socket.into())
}

/// Whether the other end is root, or whoever we are.
pub fn is_trusted(socket: impl std::os::fd::AsFd) -> bool {
    peer_uid(socket).is_some_and(|uid| uid == 0 || uid == rustix::process::geteuid().as_raw())
}

/// rustix takes the peer's process id for granted, and one in another PID namespace has none.
#[allow(unsafe_code)]
fn peer_uid(socket: impl std::os::fd::AsFd) -> Option<u32> {
    use std::os::fd::AsRawFd;
    let mut peer = libc::ucred { pid: 0, uid: u32::MAX, gid: u32::MAX };
    let mut length = size_of::<libc::ucred>() as libc::socklen_t;
    // SAFETY: the kernel writes at most `length` bytes, which is the size of `peer`.
    let status = unsafe {
        libc::getsockopt(
            socket.as_fd().as_raw_fd(),
            libc::SOL_SOCKET,
            libc::SO_PEERCRED,
            (&raw mut peer).cast(),
            &mut length,
        )
    };
    (status == 0).then_some(peer.uid)
}
