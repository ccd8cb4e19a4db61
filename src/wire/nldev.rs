//! RDMA netlink's device family, NLDEV. The numbers are from the kernel's `rdma_netlink.h`.

use netlink_packet_core::NLM_F_DUMP;

use super::netlink::{self, attribute, sized_attribute};
use crate::model::{Attachment, Lid, PortNumber, PortState, Text};

/// Before Linux 6.12, joining it succeeds and nothing ever comes.
pub const MONITOR_GROUP: u32 = 4;

const FAMILY: u16 = 5 << 10;
const GET: u16 = FAMILY + 1;
const PORT_GET: u16 = FAMILY + 5;
const MONITOR: u16 = FAMILY + 28;

const DEV_INDEX: u16 = 1;
const DEV_NAME: u16 = 2;
const PORT_INDEX: u16 = 3;
const CAP_FLAGS: u16 = 4;
const LID: u16 = 9;
const SM_LID: u16 = 10;
const LMC: u16 = 11;
const PORT_STATE: u16 = 12;
const DEV_PROTOCOL: u16 = 67;
const DEV_TYPE: u16 = 99;
const EVENT_TYPE: u16 = 102;

pub fn devices_request() -> Vec<u8> {
    netlink::request(GET, NLM_F_DUMP, &[], &[])
}

pub fn port_request(device_index: u32, port: PortNumber) -> Vec<u8> {
    netlink::request(PORT_GET, 0, &[], &[(DEV_INDEX, &device_index.to_ne_bytes()), (PORT_INDEX, &port.to_ne_bytes())])
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceInfo {
    pub index: u32,
    pub name: Text,
    pub is_omni_path: bool,
    /// It shares its parent's firmware, and so its parent's description.
    pub is_sub_device: bool,
}

impl DeviceInfo {
    pub fn parse(payload: &[u8]) -> Option<DeviceInfo> {
        Some(DeviceInfo {
            index: u32::from_ne_bytes(sized_attribute(payload, DEV_INDEX)?),
            name: Text::new(attribute(payload, DEV_NAME)?),
            is_omni_path: attribute(payload, DEV_PROTOCOL) == Some(b"opa\0"),
            is_sub_device: attribute(payload, DEV_TYPE).is_some_and(|kind| kind != [0]),
        })
    }
}

/// One consistent reading of an InfiniBand or Omni-Path port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PortInfo {
    pub state: PortState,
    pub capability_mask: u32,
}

impl PortInfo {
    pub fn parse(payload: &[u8]) -> Option<PortInfo> {
        let lid = |kind| sized_attribute(payload, kind).map(u32::from_ne_bytes).map(Lid);
        let lmc = u8::from_ne_bytes(sized_attribute(payload, LMC)?);
        let attachment = Attachment { lid: lid(LID)?, lmc, sm_lid: lid(SM_LID)? };
        Some(PortInfo {
            state: match sized_attribute(payload, PORT_STATE)? {
                // A trap from LID 0 would make OpenSM sweep the fabric.
                [4 | 5] if attachment.lid != Lid(0) && attachment.sm_lid != Lid(0) => PortState::Active(attachment),
                [2..=5] => PortState::Init,
                _ => PortState::Down,
            },
            // CapabilityMask2 is the upper half.
            capability_mask: u64::from_ne_bytes(sized_attribute(payload, CAP_FLAGS)?) as u32,
        })
    }
}

/// Whether a datagram of the monitor group tells of a device that came, went or was renamed.
pub fn tells_of_device(datagram: &[u8]) -> bool {
    const REGISTER: u8 = 0;
    const UNREGISTER: u8 = 1;
    const RENAME: u8 = 4;
    netlink::messages(datagram).any(|message| {
        message.kind == MONITOR
            && matches!(sized_attribute(message.payload, EVENT_TYPE), Some([REGISTER | UNREGISTER | RENAME]))
    })
}
