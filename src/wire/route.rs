//! Route netlink, for IPoIB's carrier: the only event that hints at a port's state.

use netlink_packet_route::link::{LinkFlags, LinkHeader, LinkLayerType};

use super::netlink;

pub const LINK_GROUP: u32 = libc::RTNLGRP_LINK;

/// For each IPoIB interface that is up and that a datagram tells of, whether it has a carrier.
pub fn ipoib_carriers(datagram: &[u8]) -> impl Iterator<Item = bool> {
    netlink::messages(datagram)
        .filter(|message| message.kind == libc::RTM_NEWLINK)
        .filter_map(|message| LinkHeader::parse(message.payload).ok())
        .filter(|link| link.link_layer_type == LinkLayerType::Infiniband && link.flags.contains(LinkFlags::Up))
        .map(|link| link.flags.contains(LinkFlags::LowerUp))
}
