//! Only the kernel's netlink messages are believed.

use netlink_sys::protocols::NETLINK_USERSOCK;
use netlink_sys::{Socket, SocketAddr};
use nodedescd::linux::netlink::Netlink;

/// In this family any user may send to a group, so the test needs no root.
#[test]
fn a_datagram_from_a_process_says_nothing() {
    const GROUP: u32 = 29;
    let listener = Netlink::subscribe(NETLINK_USERSOCK, GROUP).unwrap();
    let sender = Socket::new(NETLINK_USERSOCK).unwrap();
    // The group gets it, though this family has no kernel socket to take the unicast copy.
    sender.send_to(b"add@/x\0ACTION=add\0SUBSYSTEM=infiniband\0", &SocketAddr::new(0, 1 << (GROUP - 1)), 0).ok();

    let mut heard = Vec::new();
    listener.drain(|datagram| heard.push(datagram.to_vec()));
    assert_eq!(heard, [b""]);
}
