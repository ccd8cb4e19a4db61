//! Generic netlink's devlink family, for firmware versions. The numbers are from `devlink.h`.

use neli::consts::genl::{CtrlAttr, CtrlCmd, NlAttrType};
use neli::genl::{AttrTypeBuilder, Genlmsghdr, GenlmsghdrBuilder, Nlattr, NlattrBuilder};
use neli::types::Buffer;

use crate::model::Text;

const INFO_GET: u8 = 51;
const BUS_NAME: u16 = 1;
const DEV_NAME: u16 = 2;
const VERSION_RUNNING: u16 = 101;
const VERSION_STORED: u16 = 102;
const VERSION_NAME: u16 = 103;
const VERSION_VALUE: u16 = 104;

pub type ControllerMessage = Genlmsghdr<CtrlCmd, CtrlAttr>;
pub type Message = Genlmsghdr<u8, u16>;

fn text_attribute<Kind: NlAttrType>(kind: Kind, text: &str) -> Option<Nlattr<Kind, Buffer>> {
    let kind = AttrTypeBuilder::default().nla_type(kind).build().ok()?;
    NlattrBuilder::default().nla_type(kind).nla_payload(text).build().ok()
}

pub fn family_request() -> Option<ControllerMessage> {
    let attributes = [text_attribute(CtrlAttr::FamilyName, "devlink")?].into_iter().collect();
    GenlmsghdrBuilder::default().cmd(CtrlCmd::Getfamily).version(1).attrs(attributes).build().ok()
}

pub fn family(reply: &ControllerMessage) -> Option<u16> {
    reply.attrs().get_attr_handle().get_attr_payload_as(CtrlAttr::FamilyId).ok()
}

pub fn info_request(pci_address: &str) -> Option<Message> {
    let attributes = [text_attribute(BUS_NAME, "pci")?, text_attribute(DEV_NAME, pci_address)?].into_iter().collect();
    GenlmsghdrBuilder::default().cmd(INFO_GET).version(1).attrs(attributes).build().ok()
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Versions {
    pub running: Text,
    /// What the card will run after its next reset.
    pub stored: Text,
}

impl Versions {
    /// `None` unless the driver knows both.
    pub fn from_reply(reply: &Message) -> Option<Versions> {
        Some(Versions { running: version(reply, VERSION_RUNNING)?, stored: version(reply, VERSION_STORED)? })
    }
}

fn version(reply: &Message, kind: u16) -> Option<Text> {
    // What mlx5 reports when its query fails, and when the firmware has no such query.
    const NOT_VERSIONS: [&[u8]; 2] = [b"255.255.65535", b"0.0.0000"];
    reply.attrs().iter().filter(|nest| *nest.nla_type().nla_type() == kind).find_map(|nest| {
        let fields = nest.get_attr_handle().ok()?;
        let field = |kind| Some(Text::new(fields.get_attribute(kind)?.nla_payload()));
        let (name, value) = (field(VERSION_NAME)?, field(VERSION_VALUE)?);
        (matches!(name.as_bytes(), b"fw" | b"fw.version") && !NOT_VERSIONS.contains(&value.as_bytes())).then_some(value)
    })
}
