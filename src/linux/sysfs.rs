//! The parts of `/sys/class/infiniband` that never wait for firmware.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirEntryExt, FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use super::root::Root;
use crate::model::{DeviceId, Fault, Identity, Text};

const CLASSES: &str = "/sys/class";
const CLASS: &str = "/sys/class/infiniband";

pub fn has_rdma_core(root: &Root) -> bool {
    root.join(CLASS).exists()
}

pub fn directory(root: &Root, name: &Text) -> PathBuf {
    root.join(CLASS).join(OsStr::from_bytes(name.as_bytes()))
}

pub fn description_path(root: &Root, device: &Identity) -> PathBuf {
    directory(root, &device.name).join("node_desc")
}

/// Every device. Its entry's inode is its id: sysfs keeps that over a rename and does not reuse it.
pub fn list(root: &Root) -> Result<BTreeMap<DeviceId, Text>, Fault> {
    let entry = |entry: fs::DirEntry| (DeviceId(entry.ino()), Text::new(entry.file_name().as_bytes()));
    let (class, classes) = (root.join(CLASS), root.join(CLASSES));
    match fs::read_dir(&class).and_then(|entries| entries.map(|found| found.map(entry)).collect()) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => match fs::metadata(&classes) {
            Ok(_) => Ok(BTreeMap::new()),
            Err(error) => Err(Fault::System(format!("cannot read {}: {error}; is sysfs mounted?", classes.display()))),
        },
        listed => listed.map_err(cannot_read(&class)),
    }
}

/// Whether the name still leads to this device. Ask after opening a file by that name.
pub fn check_current(root: &Root, device: &Identity) -> Result<(), Fault> {
    match fs::symlink_metadata(directory(root, &device.name)) {
        Ok(entry) if entry.ino() == device.id.0 => Ok(()),
        _ => Err(Fault::Unsettled),
    }
}

/// It is taken to share its parent until the caller knows better. So is one whose link cannot be read.
pub fn identify(root: &Root, id: DeviceId, name: Text) -> Identity {
    let place = fs::read_link(directory(root, &name)).unwrap_or_default();
    let parent = place.parent().unwrap_or(&place);
    let pci_address = parent.iter().filter_map(OsStr::to_str).rfind(|part| is_pci_address(part)).map(str::to_owned);
    Identity { id, name, parent: Text::new(parent.as_os_str().as_bytes()), shares_parent: true, pci_address }
}

/// As in `0000:3b:00.1`.
fn is_pci_address(text: &str) -> bool {
    text.chars().filter(|character| !character.is_ascii_hexdigit()).eq("::.".chars())
}

/// The kernel's copy of the card's text.
pub fn read_description(root: &Root, device: &Identity) -> Result<Text, Fault> {
    let path = description_path(root, device);
    let text = File::open(&path).and_then(|file| description_in(&file));
    check_current(root, device)?;
    text.map_err(cannot_read(&path))
}

/// The same from an open `node_desc`, which stays with its device through a rename.
pub fn description_in(file: &File) -> io::Result<Text> {
    let mut bytes = [0; 128];
    // sysfs gives a whole attribute in one call.
    let length = file.read_at(&mut bytes, 0)?;
    // The kernel adds one newline. Any other is part of the text.
    Ok(Text::new(bytes[..length].strip_suffix(b"\n").unwrap_or(&bytes[..length])))
}

pub fn cannot_read(path: &Path) -> impl FnOnce(io::Error) -> Fault {
    move |error| Fault::System(format!("cannot read {}: {error}", path.display()))
}
