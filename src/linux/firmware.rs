//! What a card says of its model and its firmware. Only workers call.

use netlink_sys::protocols::NETLINK_GENERIC;

use super::card::Card;
use super::netlink::Netlink;
use super::sysfs;
use crate::facts::model::{Attributes, Model};
use crate::wire::devlink::{self, Versions};

/// sysfs has these in memory, but devlink asks the firmware, so `is_responsive` leaves it out for a hung card.
pub fn model(card: &Card<'_>, is_responsive: bool) -> Model {
    let directory = sysfs::directory(&card.identity.name);
    let read = |name| sysfs::read_attribute(&directory.join(name)).ok().filter(|value| !value.is_empty());
    let pci_address = card.identity.pci_address.as_deref();
    Model::new(Attributes {
        hca_type: read("hca_type"),
        board_id: read("board_id"),
        fw_ver: read("fw_ver"),
        pci_vendor: read("device/vendor"),
        pci_device: read("device/device"),
        versions: pci_address.filter(|_| is_responsive).and_then(versions),
    })
}

fn versions(pci_address: &str) -> Option<Versions> {
    let netlink = Netlink::open(NETLINK_GENERIC).ok()?;
    let family = netlink.ask(&devlink::family_request(), devlink::parse_family).ok()??;
    netlink.ask(&devlink::info_request(family, pci_address), Versions::parse).ok()?
}
