//! Netlink sockets that believe the kernel and nobody else.

use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, RawFd};

use netlink_packet_core::{NLMSG_DONE, NLMSG_ERROR};
use netlink_sys::{Socket, SocketAddr};

use crate::wire::netlink::messages;

/// The kernel sizes the datagrams of a dump to the reader's buffer, and no event is larger.
const DATAGRAM_BYTES: usize = 8192;

pub struct Netlink(Socket);

impl Netlink {
    pub fn open(protocol: isize) -> io::Result<Netlink> {
        let mut socket = Socket::new(protocol)?;
        socket.bind_auto()?;
        Ok(Netlink(socket))
    }

    pub fn subscribe(protocol: isize, group: u32) -> io::Result<Netlink> {
        let netlink = Netlink::open(protocol)?;
        netlink.0.add_membership(group)?;
        netlink.0.set_non_blocking(true)?;
        Ok(netlink)
    }

    /// Passes each waiting event to `take`, with `None` where some were lost, and ends in `WouldBlock` once there is no more.
    pub fn drain(&self, mut take: impl FnMut(Option<&[u8]>)) -> io::Result<()> {
        // Bounded, so that a flood starves nothing.
        const MOST_AT_ONCE: usize = 1024;
        let mut datagram = Vec::with_capacity(DATAGRAM_BYTES);
        for _ in 0..MOST_AT_ONCE {
            match self.receive(&mut datagram) {
                Ok(()) => take(Some(&datagram)),
                Err(error) if error.raw_os_error() == Some(libc::ENOBUFS) => take(None),
                Err(_) => return Err(io::ErrorKind::WouldBlock.into()),
            }
        }
        Ok(())
    }

    /// Sends a request that has one reply. `None` if `parse` makes nothing of that.
    pub fn ask<T>(&self, request: &[u8], parse: impl Fn(&[u8]) -> Option<T>) -> io::Result<Option<T>> {
        self.send(request)?;
        let mut replies = Vec::new();
        self.read_replies(parse, &mut replies)?;
        Ok(replies.pop())
    }

    /// Sends a request that has many replies.
    pub fn dump<T>(&self, request: &[u8], parse: impl Fn(&[u8]) -> Option<T>) -> io::Result<Vec<T>> {
        self.send(request)?;
        let mut replies = Vec::new();
        while self.read_replies(&parse, &mut replies)? {}
        Ok(replies)
    }

    fn send(&self, request: &[u8]) -> io::Result<()> {
        self.0.send_to(request, &SocketAddr::new(0, 0), 0).map(drop)
    }

    /// Adds those of the kernel's next datagram to `replies`, and says whether a dump goes on.
    fn read_replies<T>(&self, parse: impl Fn(&[u8]) -> Option<T>, replies: &mut Vec<T>) -> io::Result<bool> {
        let mut datagram = Vec::with_capacity(DATAGRAM_BYTES);
        while datagram.is_empty() {
            self.receive(&mut datagram)?;
        }
        for message in messages(&datagram) {
            if matches!(message.kind, NLMSG_DONE | NLMSG_ERROR) {
                return match message.payload.first_chunk().map_or(0, |&code| i32::from_ne_bytes(code)) {
                    0 => Ok(false),
                    code => Err(io::Error::from_raw_os_error(code.saturating_neg())),
                };
            }
            replies.extend(parse(message.payload));
        }
        Ok(true)
    }

    /// A datagram from any process comes out empty.
    fn receive(&self, datagram: &mut Vec<u8>) -> io::Result<()> {
        datagram.clear();
        let (_, sender) = self.0.recv_from(datagram, 0)?;
        if sender.port_number() != 0 {
            datagram.clear();
        }
        Ok(())
    }
}

impl AsFd for Netlink {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl AsRawFd for Netlink {
    fn as_raw_fd(&self) -> RawFd {
        self.0.as_raw_fd()
    }
}
