//! Telling virtual and multi-plane ports from ordinary ones. Both show IsSMDisabled, which takes a firmware call to read.

use super::port::{ActivePort, subnet_agent};
use crate::linux::sysfs::DESCRIPTION;
use crate::model::{Fault, SmpError, Text};

const IS_SM_DISABLED: u32 = 0x400;

impl ActivePort<'_> {
    /// The kernel gives such a port no QP0 at all. A virtual port has one, and is refused only when it sends.
    fn is_multi_plane(&self) -> bool {
        self.capability_mask & IS_SM_DISABLED != 0
            && matches!(subnet_agent(&self.device, self.port.number), Err(SmpError::NoQp0))
    }

    /// The kernel's copy of the node description, to compare each plane's with.
    pub fn card_text(&self) -> Result<Text, Fault> {
        self.device.text(DESCRIPTION).map_err(|error| self.device.cannot_read(DESCRIPTION, error))
    }

    /// Also true of a PCI function that looks physical, but shares its port with the function that the SM talks to.
    pub fn is_virtual(&self) -> bool {
        // Only NVIDIA's own drivers have this file.
        let has_smi = match self.device.port_attribute(self.port.number, "has_smi") {
            Ok(has_smi) => has_smi != "0",
            Err(_) => self.capability_mask & IS_SM_DISABLED == 0,
        };
        self.port.adapter.properties.is_virtual || !has_smi && !self.is_multi_plane()
    }
}
