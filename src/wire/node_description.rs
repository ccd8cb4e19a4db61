//! The NodeDescription attribute, as a node itself gives it.

use zerocopy::{FromBytes, IntoBytes};

use super::mad::{self, Class, Header, Mad};
use crate::model::Text;

const ATTRIBUTE: u16 = 0x0010;

#[derive(FromBytes)]
#[repr(C)]
struct DescriptionSmp {
    header: Header,
    _key_and_reserved: [u8; 40],
    description: [u8; 64],
}

/// It carries no M_Key.
pub fn request(transaction: u32) -> Mad {
    mad::assemble(&[Header::new(Class::SUBNET, mad::METHOD_GET, ATTRIBUTE, transaction).as_bytes()])
}

/// `None` if the node refuses, or the reply is cut short.
pub fn from_reply(reply: &[u8]) -> Option<Text> {
    let (reply, _) = DescriptionSmp::read_from_prefix(reply).ok()?;
    (reply.header.status == 0).then(|| Text::new(reply.description))
}
