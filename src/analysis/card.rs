//! Which card this is, and which firmware it runs.

pub mod pcie;

use serde::{Deserialize, Serialize};

use self::pcie::Pcie;
use super::link::LinkFacts;
use crate::model::is_virtual_function;
use crate::wire::devlink::Versions;

/// The strings are not escaped.
#[derive(Clone, Debug, Serialize)]
pub struct CardFacts {
    pub device: String,
    pub pci_address: Option<String>,
    #[serde(flatten)]
    pub model: Model,
    pub pcie: Option<Pcie>,
    /// Of the InfiniBand ports whose link is up.
    pub links: Vec<LinkFacts>,
    /// Why the card or its ports could not be read.
    pub error: Option<String>,
}

/// As sysfs and devlink give them.
#[derive(Default)]
pub struct Attributes {
    pub hca_type: Option<String>,
    pub board_id: Option<String>,
    pub fw_ver: Option<String>,
    pub pci_vendor: Option<String>,
    pub pci_device: Option<String>,
    pub versions: Option<Versions>,
}

/// `None` is unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Model {
    pub model: Option<String>,
    /// Vendor and device, as `lspci -n` has them.
    pub pci_id: Option<String>,
    pub psid: Option<String>,
    pub firmware: Option<String>,
    pub stored_firmware: Option<String>,
    pub awaits_reset: Option<bool>,
}

impl Model {
    pub fn new(Attributes { hca_type, board_id, fw_ver, pci_vendor, pci_device, versions }: Attributes) -> Model {
        let part_number = hca_type.as_deref().and_then(|name| name.strip_prefix("MT"));
        // Only Mellanox's drivers put a PSID in `board_id`. Others put the board's name there.
        let (psid, board) = if part_number.is_some() { (board_id, None) } else { (None, board_id) };
        let family = part_number.and_then(|number| family(number.parse().ok()?));
        let hex = |id: String| id.trim_start_matches("0x").to_owned();
        Model {
            model: match (family, hca_type) {
                (Some(family), Some(hca_type)) => Some(format!("{family} ({hca_type})")),
                (_, hca_type) => hca_type.or(board),
            },
            pci_id: pci_vendor.zip(pci_device).map(|(vendor, device)| format!("{}:{}", hex(vendor), hex(device))),
            psid,
            firmware: fw_ver,
            // devlink's own running version, since sysfs pads the same number differently.
            awaits_reset: versions.as_ref().map(|versions| versions.stored != versions.running),
            stored_firmware: versions.map(|versions| versions.stored.to_string_lossy().into_owned()),
        }
    }
}

/// mlx4 and mlx5 give the PCI device id, in decimal, as the part number.
fn family(device_id: u16) -> Option<&'static str> {
    Some(match device_id {
        0x6340 | 0x634a | 0x6354 | 0x6732 | 0x673c => "ConnectX or ConnectX-2",
        0x1003 => "ConnectX-3",
        0x1007 => "ConnectX-3 Pro",
        0x1011 => "Connect-IB",
        0x1013 => "ConnectX-4",
        0x1015 => "ConnectX-4 Lx",
        0x1017 => "ConnectX-5",
        0x1019 => "ConnectX-5 Ex",
        0x101b => "ConnectX-6",
        0x101d => "ConnectX-6 Dx",
        0x101f => "ConnectX-6 Lx",
        0x1021 => "ConnectX-7",
        0x1023 => "ConnectX-8",
        0x1025 => "ConnectX-9",
        0x1027 => "ConnectX-10",
        _ if is_virtual_function(device_id) => "ConnectX virtual function",
        0xa2d2 => "BlueField",
        0xa2d6 => "BlueField-2",
        0xa2dc => "BlueField-3",
        0xa2df => "BlueField-4",
        _ => return None,
    })
}
