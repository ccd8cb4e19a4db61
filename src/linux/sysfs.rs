//! The parts of `/sys/class/infiniband` that never wait for firmware.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fmt::Display;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirEntryExt, FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use super::root::Root;
use crate::model::{DeviceId, Fault, Identity, Text};

const CLASSES: &str = "/sys/class";
const CLASS: &str = "/sys/class/infiniband";
pub(super) const DESCRIPTION: &str = "node_desc";

pub fn has_rdma_core(root: &Root) -> bool {
    root.join(CLASS).exists()
}

/// That of whichever device has this name now.
pub fn directory(root: &Root, name: &Text) -> PathBuf {
    root.join(CLASS).join(OsStr::from_bytes(name.as_bytes()))
}

/// Every device, by its id. That is its entry's inode, which sysfs keeps over a rename and does not reuse.
pub fn list(root: &Root) -> Result<Vec<(DeviceId, Text)>, Fault> {
    let (classes, class) = (root.join(CLASSES), root.join(CLASS));
    let entry = |entry: io::Result<fs::DirEntry>| {
        entry.map(|entry| (DeviceId(entry.ino()), Text::new(entry.file_name().as_bytes())))
    };
    // A rename during the listing can show a device under both names. Its event brings another scan.
    match fs::read_dir(&class).and_then(|entries| entries.map(entry).collect::<io::Result<BTreeMap<_, _>>>()) {
        Ok(devices) => Ok(devices.into_iter().collect()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => match fs::metadata(&classes) {
            // `ib_core` is not loaded.
            Ok(_) => Ok(Vec::new()),
            Err(error) => Err(cannot_read(&classes, format!("{error}; is sysfs mounted?"))),
        },
        Err(error) => Err(cannot_read(&class, error)),
    }
}

/// Whether the name still leads to this device. Ask after opening a file by that name.
pub(super) fn check_current(root: &Root, device: &Identity) -> Result<(), Fault> {
    match fs::symlink_metadata(directory(root, &device.name)) {
        Ok(entry) if entry.ino() == device.id.0 => Ok(()),
        _ => Err(Fault::Unsettled),
    }
}

/// It is taken to share its parent until the caller knows better. So is one whose link cannot be read.
pub(super) fn identify(root: &Root, id: DeviceId, name: Text) -> Result<Identity, Fault> {
    let link = fs::read_link(directory(root, &name)).unwrap_or_default();
    let parent = link.strip_prefix("../../devices").ok().and_then(Path::parent).unwrap_or(Path::new(""));
    let pci_address = parent.iter().rev().filter_map(OsStr::to_str).find(|part| is_pci_address(part));
    let (parent, pci_address) = (Text::new(parent.as_os_str().as_bytes()), pci_address.map(str::to_owned));
    let identity = Identity { id, name, parent, shares_parent: true, pci_address };
    check_current(root, &identity)?;
    Ok(identity)
}

/// As in `0000:3b:00.1`.
fn is_pci_address(text: &str) -> bool {
    text.chars().filter(|character| !character.is_ascii_hexdigit()).eq("::.".chars())
}

/// The kernel's copy of the card's text.
pub(super) fn read_description(root: &Root, device: &Identity) -> Result<Text, Fault> {
    let path = directory(root, &device.name).join(DESCRIPTION);
    let text = File::open(&path).and_then(|file| read_attribute(&file));
    check_current(root, device)?;
    text.map_err(|error| cannot_read(&path, error))
}

/// An open attribute stays with its device through a rename.
pub(super) fn read_attribute(file: &File) -> io::Result<Text> {
    // sysfs gives a whole attribute in one call, and none that we read is longer.
    let mut bytes = [0; 256];
    let length = file.read_at(&mut bytes, 0)?;
    // The kernel adds one newline. Any other is part of the text.
    Ok(Text::new(bytes[..length].strip_suffix(b"\n").unwrap_or(&bytes[..length])))
}

pub(super) fn cannot_read(path: &Path, error: impl Display) -> Fault {
    Fault::System(format!("cannot read {}: {error}", path.display()))
}
