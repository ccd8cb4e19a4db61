//! What is known of one RDMA device.

use serde::{Deserialize, Serialize};

use super::ids::{DeviceId, Guid, PortNumber};
use super::text::Text;

/// What a listing of the devices tells. It is all that the first write usually waits for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identity {
    pub id: DeviceId,
    pub name: Text,
    /// Where under `/sys/devices` the device hangs: usually its PCI function. Empty if that is not known.
    pub parent: Text,
    /// An SMI sub-device has the parent of its card, so a device that is alone there is none.
    pub shares_parent: bool,
    pub pci_address: Option<String>,
}

/// What takes further calls to find out, and then stays true for as long as the device exists.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Properties {
    pub guid: Guid,
    pub driver: Driver,
    /// A PCI virtual function, or a sub-function.
    pub is_virtual: bool,
    /// An SMI sub-device shares its card's firmware, and so its card's description.
    pub is_sub_device: bool,
    /// Its ports lead to the NVSwitches of this host's own GPU board, and to no cluster's fabric.
    pub is_board_internal: bool,
    /// In RDMA netlink. It is looked up only for a device with an InfiniBand port.
    pub index: Option<u32>,
    /// Omni-Path's among them.
    pub infiniband_ports: Vec<PortNumber>,
    /// And any others that have no SM.
    pub ethernet_ports: Vec<PortNumber>,
}

impl Properties {
    pub fn is_ethernet(&self) -> bool {
        self.infiniband_ports.is_empty()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Driver {
    /// Omni-Path.
    Hfi1,
    Qib,
    Other,
}

impl Driver {
    /// The other two answer the SM from the kernel's copy, and each write to them costs a sweep.
    pub fn keeps_name_in_firmware(self) -> bool {
        self == Driver::Other
    }
}

/// A device that has been identified.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Adapter {
    pub identity: Identity,
    pub properties: Properties,
}

/// By the PCI device id of one of Mellanox's cards.
pub fn is_virtual_function(device_id: u16) -> bool {
    matches!(device_id, 0x1002 | 0x1004 | 0x1012 | 0x1014 | 0x1016 | 0x1018 | 0x101a | 0x101c | 0x101e | 0xa2d3)
}
