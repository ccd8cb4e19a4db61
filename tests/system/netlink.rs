//! Only the kernel's netlink messages are believed.

use netlink_sys::protocols::NETLINK_USERSOCK;
use netlink_sys::{Socket, SocketAddr};
use nodedescd::linux::netlink::Netlink;
use rustix::net::netlink::SocketAddrNetlink;

/// In this family any user may send to a socket, though only root may join a group.
#[test]
fn a_datagram_from_a_process_says_nothing() {
    let listener = Netlink::open(NETLINK_USERSOCK).unwrap();
    rustix::io::ioctl_fionbio(&listener, true).unwrap();
    let address = SocketAddrNetlink::try_from(rustix::net::getsockname(&listener).unwrap()).unwrap();
    let sender = Socket::new(NETLINK_USERSOCK).unwrap();
    sender.send_to(b"add@/x\0ACTION=add\0SUBSYSTEM=infiniband\0", &SocketAddr::new(address.pid(), 0), 0).unwrap();

    let mut heard = Vec::new();
    listener.drain(|datagram| heard.push(datagram.unwrap().to_vec())).unwrap_err();
    assert_eq!(heard, [b""]);
}
