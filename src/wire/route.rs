//! Route netlink, for IPoIB's carrier: the only event that hints at a port's state.

use netlink_packet_route::link::{LinkHeader, LinkLayerType};

use super::netlink;

pub const LINK_GROUP: u32 = libc::RTNLGRP_LINK;

/// Whether a datagram of the link group is about an IPoIB interface.
pub fn tells_of_ipoib(datagram: &[u8]) -> bool {
    netlink::messages(datagram).any(|message| {
        message.kind == libc::RTM_NEWLINK
            && LinkHeader::parse(message.payload).is_ok_and(|link| link.link_layer_type == LinkLayerType::Infiniband)
    })
}
