//! Telling systemd how we are. Its own library would wait for a systemd that does not read.

use std::io;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};

pub struct Notifier {
    socket: UnixDatagram,
    address: SocketAddr,
}

impl Notifier {
    /// `None` unless systemd has started us.
    pub fn open() -> Option<Notifier> {
        let name = std::env::var_os("NOTIFY_SOCKET")?;
        let address = match name.as_bytes().strip_prefix(b"@") {
            Some(name) => SocketAddr::from_abstract_name(name),
            None => SocketAddr::from_pathname(name),
        };
        let socket = UnixDatagram::unbound().ok()?;
        socket.set_nonblocking(true).ok()?;
        Some(Notifier { socket, address: address.ok()? })
    }

    /// Says that we are ready, too.
    pub fn send_status(&self, status: &str) -> io::Result<()> {
        self.socket.send_to_addr(format!("READY=1\nSTATUS={status}\n").as_bytes(), &self.address).map(drop)
    }
}
