//! Route netlink, for IPoIB's carrier: the only event that hints at a port's state.

use netlink_packet_route::link::{LinkFlags, LinkHeader, LinkLayerType};

use super::netlink;

pub const LINK_GROUP: u32 = libc::RTNLGRP_LINK;

/// Whether a datagram tells of an IPoIB interface that is up. What it says of the carrier is no
/// help: the kernel reports a quick loss and return as one event, with the carrier present.
pub fn tells_of_ipoib(datagram: &[u8]) -> bool {
    netlink::messages(datagram)
        .filter(|message| message.kind == libc::RTM_NEWLINK)
        .filter_map(|message| LinkHeader::parse(message.payload).ok())
        .any(|link| link.link_layer_type == LinkLayerType::Infiniband && link.flags.contains(LinkFlags::Up))
}
