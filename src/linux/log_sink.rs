//! Where log lines go: the journal or standard error, neither of which is ever waited for.

use std::io;
use std::os::unix::net::UnixDatagram;
use std::path::Path;

use rustix::event::{PollFd, PollFlags, Timespec};

const JOURNAL: &str = "/run/systemd/journal/socket";

pub enum LogSink {
    Journal(UnixDatagram),
    Stderr,
}

impl LogSink {
    /// The journal if it is wanted and there is one.
    pub fn open(wants_journal: bool) -> LogSink {
        if !wants_journal || !Path::new(JOURNAL).exists() {
            return LogSink::Stderr;
        }
        match UnixDatagram::unbound() {
            Ok(socket) if socket.set_nonblocking(true).is_ok() => LogSink::Journal(socket),
            _ => LogSink::Stderr,
        }
    }

    /// Writes some of `entry`, or gives `WouldBlock`.
    pub fn write(&self, entry: &[u8]) -> io::Result<usize> {
        match self {
            LogSink::Journal(socket) => socket.send_to(entry, JOURNAL),
            LogSink::Stderr => {
                // Other processes share its flags, so it cannot be made non-blocking. A pipe that is ready takes a page.
                let stderr = io::stderr();
                if rustix::event::poll(&mut [PollFd::new(&stderr, PollFlags::OUT)], Some(&Timespec::default()))? == 0 {
                    return Err(io::ErrorKind::WouldBlock.into());
                }
                Ok(rustix::io::write(&stderr, &entry[..entry.len().min(libc::PIPE_BUF)])?)
            }
        }
    }
}

/// The variable alone proves nothing: a shell that a service started inherits it.
pub fn is_stderr_the_journal() -> bool {
    let stream = rustix::fs::fstat(io::stderr()).map(|stat| format!("{}:{}", stat.st_dev, stat.st_ino));
    stream.is_ok_and(|stream| std::env::var("JOURNAL_STREAM").is_ok_and(|journal| journal == stream))
}
