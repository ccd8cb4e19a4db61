//! Generic netlink's devlink family, for firmware versions. The numbers are from `genetlink.h` and `devlink.h`.

use super::netlink::{self, attribute, attributes, sized_attribute};
use crate::model::Text;

/// A command, a version and two reserved bytes come before the attributes.
const HEADER_BYTES: usize = 4;

const CONTROLLER: u16 = 0x10;
const GET_FAMILY: [u8; HEADER_BYTES] = [3, 1, 0, 0];
const FAMILY_ID: u16 = 1;
const FAMILY_NAME: u16 = 2;

const INFO_GET: [u8; HEADER_BYTES] = [51, 1, 0, 0];
const BUS_NAME: u16 = 1;
const DEV_NAME: u16 = 2;
const VERSION_RUNNING: u16 = 101;
const VERSION_STORED: u16 = 102;
const VERSION_NAME: u16 = 103;
const VERSION_VALUE: u16 = 104;

pub fn family_request() -> Vec<u8> {
    netlink::request(CONTROLLER, 0, &GET_FAMILY, &[(FAMILY_NAME, b"devlink\0")])
}

pub fn parse_family(payload: &[u8]) -> Option<u16> {
    sized_attribute(payload.get(HEADER_BYTES..)?, FAMILY_ID).map(u16::from_ne_bytes)
}

pub fn info_request(family: u16, pci_address: &str) -> Vec<u8> {
    netlink::request(family, 0, &INFO_GET, &[(BUS_NAME, b"pci\0"), (DEV_NAME, format!("{pci_address}\0").as_bytes())])
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Versions {
    pub running: Text,
    /// What the card will run after its next reset.
    pub stored: Text,
}

impl Versions {
    /// `None` unless the driver knows both.
    pub fn parse(payload: &[u8]) -> Option<Versions> {
        let payload = payload.get(HEADER_BYTES..)?;
        Some(Versions { running: version(payload, VERSION_RUNNING)?, stored: version(payload, VERSION_STORED)? })
    }
}

fn version(payload: &[u8], kind: u16) -> Option<Text> {
    // What mlx5 reports when its query fails, and when the firmware has no such query.
    const NOT_VERSIONS: [&[u8]; 2] = [b"255.255.65535\0", b"0.0.0000\0"];
    let is_firmware = |nest| matches!(attribute(nest, VERSION_NAME), Some(b"fw\0" | b"fw.version\0"));
    let (_, nest) = attributes(payload).find(|&(found, nest)| found == kind && is_firmware(nest))?;
    attribute(nest, VERSION_VALUE).filter(|value| !NOT_VERSIONS.contains(value)).map(Text::new)
}
