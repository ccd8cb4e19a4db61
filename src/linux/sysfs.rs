//! The parts of `/sys/class/infiniband` that never wait for firmware.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirEntryExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::ids::{DeviceId, Identity};
use crate::text::Text;

const CLASS: &str = "/sys/class/infiniband";

pub fn has_rdma_core() -> bool {
    Path::new(CLASS).exists()
}

pub fn directory(name: &Text) -> PathBuf {
    Path::new(CLASS).join(OsStr::from_bytes(name.as_bytes()))
}

pub fn description_path(device: &Identity) -> PathBuf {
    directory(&device.name).join("node_desc")
}

/// Every device. Its entry's inode is its id: sysfs keeps that over a rename and does not reuse it.
pub fn list() -> io::Result<BTreeMap<DeviceId, Text>> {
    let entry = |entry: fs::DirEntry| (DeviceId(entry.ino()), Text::new(entry.file_name().as_bytes()));
    match fs::read_dir(CLASS).and_then(|entries| entries.map(|found| found.map(entry)).collect()) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(BTreeMap::new()),
        listed => listed,
    }
}

/// Whether the name still leads to this device. Ask after opening a file by that name.
pub fn is_current(device: &Identity) -> bool {
    fs::symlink_metadata(directory(&device.name)).is_ok_and(|entry| entry.ino() == device.id.0)
}

/// `None` if the device is in mid-change, which another event will follow.
pub fn identify(id: DeviceId, name: Text) -> Option<Identity> {
    let directory = directory(&name);
    let guid = read_attribute(&directory.join("node_guid")).ok()?.parse().ok()?;
    let parents = fs::read_link(&directory).ok()?;
    let pci_address = parents.iter().filter_map(OsStr::to_str).rfind(|part| is_pci_address(part)).map(str::to_owned);
    Some(Identity { id, name, guid, pci_address })
}

/// As in `0000:3b:00.1`.
fn is_pci_address(text: &str) -> bool {
    text.chars().filter(|character| !character.is_ascii_hexdigit()).eq("::.".chars())
}

/// The kernel's copy of the card's text, or `None` if the device has left its name.
pub fn read_description(device: &Identity) -> Option<Text> {
    let bytes = fs::read(description_path(device)).ok()?;
    // The kernel adds one newline. Any other is part of the text.
    is_current(device).then(|| Text::new(bytes.strip_suffix(b"\n").unwrap_or(&bytes)))
}

pub fn read_attribute(path: &Path) -> io::Result<String> {
    Ok(fs::read_to_string(path)?.trim_end().to_owned())
}
