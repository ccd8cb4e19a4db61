//! Netlink framing, for the families that no crate describes.

use netlink_packet_core::{
    DefaultNla, Emitable, NLA_HEADER_SIZE, NLM_F_REQUEST, NetlinkBuffer, NetlinkHeader, NlasIterator,
};

pub struct Message<'a> {
    pub kind: u16,
    pub payload: &'a [u8],
}

/// The messages of one datagram, up to the first that is malformed.
pub fn messages(mut datagram: &[u8]) -> impl Iterator<Item = Message<'_>> {
    std::iter::from_fn(move || {
        let buffer = NetlinkBuffer::new_checked(datagram).ok()?;
        datagram = datagram.get((buffer.length() as usize).next_multiple_of(4)..).unwrap_or_default();
        Some(Message { kind: buffer.message_type(), payload: buffer.payload() })
    })
}

/// The kinds and values of attributes, up to the first that is malformed.
pub fn attributes(payload: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    NlasIterator::new(payload).map_while(|attribute| {
        let attribute = attribute.ok()?;
        let (kind, end) = (attribute.kind(), attribute.length().into());
        Some((kind, attribute.into_inner().get(NLA_HEADER_SIZE..end)?))
    })
}

pub fn attribute(payload: &[u8], kind: u16) -> Option<&[u8]> {
    attributes(payload).find_map(|(found, value)| (found == kind).then_some(value))
}

/// An attribute of a known size, ready for `from_ne_bytes`.
pub fn sized_attribute<const BYTES: usize>(payload: &[u8], kind: u16) -> Option<[u8; BYTES]> {
    attribute(payload, kind)?.try_into().ok()
}

/// A request, with the family's own `header` before the attributes.
pub fn request(kind: u16, flags: u16, header: &[u8], attributes: &[(u16, &[u8])]) -> Vec<u8> {
    let attributes: Vec<DefaultNla> =
        attributes.iter().map(|&(kind, value)| DefaultNla::new(kind, value.to_vec())).collect();
    let mut netlink = NetlinkHeader::default();
    let mut bytes = vec![0; netlink.buffer_len()];
    bytes.extend(header);
    let attributes_at = bytes.len();
    bytes.resize(attributes_at + attributes.as_slice().buffer_len(), 0);
    attributes.as_slice().emit(&mut bytes[attributes_at..]);
    netlink.length = bytes.len() as u32;
    netlink.message_type = kind;
    netlink.flags = NLM_F_REQUEST | flags;
    netlink.emit(&mut bytes);
    bytes
}
