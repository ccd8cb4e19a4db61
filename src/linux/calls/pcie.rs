//! A card's PCI function and the bridges above it, as sysfs nests them.

use std::fs;
use std::path::PathBuf;

use super::device::DeviceHandle;
use crate::linux::sysfs;

pub struct PciDevice {
    pub(super) directory: PathBuf,
}

impl PciDevice {
    /// What the RDMA device sits on. A sub-function's is an auxiliary device, which has none of PCI's files.
    pub fn of(device: &DeviceHandle<'_>) -> Option<PciDevice> {
        let link = sysfs::directory(&device.worker.root, &device.identity.name).join("device");
        Some(PciDevice { directory: link.canonicalize().ok()? })
    }

    /// As in `0000:3b:00.1`.
    pub fn address(&self) -> String {
        self.directory.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn attribute(&self, name: &str) -> Option<String> {
        Some(fs::read_to_string(self.directory.join(name)).ok()?.trim_end().to_owned())
    }

    /// The PCI Express port that this is behind.
    pub fn bridge(&self) -> Option<PciDevice> {
        let directory = self.directory.parent()?.to_owned();
        directory.join("max_link_speed").exists().then_some(PciDevice { directory })
    }

    /// The physical functions whose addresses differ from this one's only after the dot, itself included.
    pub(super) fn functions_of_slot(&self) -> Vec<PciDevice> {
        let is_physical = |directory: &PathBuf| directory.exists() && !directory.join("physfn").is_symlink();
        let directories = (0..8).map(|function| self.directory.with_extension(function.to_string()));
        directories.filter(is_physical).map(|directory| PciDevice { directory }).collect()
    }
}
