//! What a card says of its firmware.

use netlink_sys::protocols::NETLINK_GENERIC;

use super::device::DeviceHandle;
use crate::linux::netlink::Netlink;
use crate::wire::devlink::{self, Versions};

/// `None` unless devlink knows both the running and the stored one.
pub fn versions(device: &DeviceHandle<'_>) -> Option<Versions> {
    let pci_address = device.identity.pci_address.as_deref()?;
    let netlink = Netlink::open(NETLINK_GENERIC).ok()?;
    let family = netlink.ask(&devlink::family_request(), devlink::parse_family).ok()??;
    netlink.ask(&devlink::info_request(family, pci_address), Versions::parse).ok()?
}
