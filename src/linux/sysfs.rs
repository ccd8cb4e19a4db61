//! The parts of `/sys/class/infiniband` that never wait for firmware.

use std::ffi::OsStr;
use std::fmt::Display;
use std::fs::{self, File};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, Dir, Mode, OFlags};

use super::root::Root;
use crate::model::{DeviceId, Fault, Identity, Text};

const CLASSES: &str = "/sys/class";
const CLASS: &str = "/sys/class/infiniband";
const DEVICES: &[u8] = b"../../devices/";
pub(super) const DESCRIPTION: &str = "node_desc";

pub fn has_rdma_core(root: &Root) -> bool {
    root.join(CLASS).exists()
}

/// As users know it.
pub fn directory(root: &Root, name: &Text) -> PathBuf {
    root.join(CLASS).join(OsStr::from_bytes(name.as_bytes()))
}

pub fn list(root: &Root) -> Result<Vec<(DeviceId, Text)>, Fault> {
    Class::find(root)?.map_or(Ok(Vec::new()), |class| class.list())
}

/// The directory of all RDMA devices, held open, since walking a path is most of what sysfs costs. It pins no module.
pub(super) struct Class {
    root: Root,
    directory: OwnedFd,
    /// Where its links lead.
    devices: Option<OwnedFd>,
}

impl Class {
    pub fn open(root: &Root) -> io::Result<Class> {
        let directory = open(CWD, root.join(CLASS).as_os_str().as_bytes(), OFlags::PATH)?;
        Ok(Class { root: root.clone(), devices: open(&directory, DEVICES, OFlags::PATH).ok(), directory })
    }

    /// `None` without `ib_core`.
    pub fn find(root: &Root) -> Result<Option<Class>, Fault> {
        let classes = root.join(CLASSES);
        match Class::open(root) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => match fs::metadata(&classes) {
                Ok(_) => Ok(None),
                Err(error) => {
                    Err(Fault::System(format!("cannot read {}: {error}; is sysfs mounted?", classes.display())))
                }
            },
            opened => opened.map(Some).map_err(|error| cannot_read(&root.join(CLASS), error)),
        }
    }

    /// Every device, by its id. That is its entry's inode, which sysfs keeps over a rename and does not reuse.
    pub fn list(&self) -> Result<Vec<(DeviceId, Text)>, Fault> {
        let mut devices = match entries(&self.directory, ".") {
            // `ib_core` has just gone.
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            listed => listed.map_err(|error| cannot_read(&self.root.join(CLASS), error))?,
        };
        devices.sort_unstable_by_key(|&(inode, _)| inode);
        // A rename during the listing can show a device under both names. Its event brings another scan.
        devices.dedup_by_key(|&mut (inode, _)| inode);
        Ok(devices.into_iter().map(|(inode, name)| (DeviceId(inode), name)).collect())
    }

    /// Whether the name still leads to this device. Ask after opening a file by that name.
    pub fn check_current(&self, device: &Identity) -> Result<(), Fault> {
        match rustix::fs::statat(&self.directory, device.name.as_bytes(), AtFlags::SYMLINK_NOFOLLOW) {
            Ok(entry) if entry.st_ino == device.id.0 => Ok(()),
            _ => Err(Fault::Unsettled),
        }
    }

    /// It is taken to share its parent until the caller knows better. So is one whose link cannot be read.
    pub fn identify(&self, id: DeviceId, name: Text) -> Identity {
        let mut buffer = [MaybeUninit::uninit(); libc::PATH_MAX as usize];
        let (link, _) = rustix::fs::readlinkat_raw(&self.directory, name.as_bytes(), &mut buffer).unwrap_or_default();
        let place = link.strip_prefix(DEVICES).unwrap_or_default();
        let parent = place.rsplitn(2, |&byte| byte == b'/').nth(1).unwrap_or_default();
        let pci_address = parent.rsplit(|&byte| byte == b'/').find(|part| is_pci_address(part));
        let pci_address = pci_address.map(|address| String::from_utf8_lossy(address).into_owned());
        Identity { id, name, parent: Text::new(parent), shares_parent: true, pci_address }
    }

    /// A file in the device's directory. Going by its parent saves the kernel from spelling out the link again.
    pub fn open_in(&self, device: &Identity, name: &str, flags: OFlags) -> io::Result<OwnedFd> {
        let (start, parent) = match (&self.devices, device.parent.as_bytes()) {
            (Some(devices), parent @ [_, ..]) => (devices, parent),
            _ => (&self.directory, b".".as_slice()),
        };
        let mut path = Vec::with_capacity(256);
        for part in [parent, b"/", device.name.as_bytes(), b"/", name.as_bytes()] {
            path.extend_from_slice(part);
        }
        open(start, &path, flags)
    }

    /// The kernel's copy of the text of whichever card has the device's name.
    pub fn read_description(&self, device: &Identity) -> Result<Text, Fault> {
        let text = self.open_in(device, DESCRIPTION, OFlags::RDONLY).and_then(|file| read_attribute(&file.into()));
        text.map_err(|error| cannot_read(&directory(&self.root, &device.name).join(DESCRIPTION), error))
    }
}

/// As in `0000:3b:00.1`.
fn is_pci_address(text: &[u8]) -> bool {
    text.iter().filter(|byte| !byte.is_ascii_hexdigit()).eq(b"::.")
}

pub(super) fn open(directory: impl AsFd, path: &[u8], flags: OFlags) -> io::Result<OwnedFd> {
    Ok(rustix::fs::openat(directory, path, flags | OFlags::CLOEXEC, Mode::empty())?)
}

/// The inode and the name of each.
pub(super) fn entries(directory: &OwnedFd, path: &str) -> io::Result<Vec<(u64, Text)>> {
    let mut found = Vec::new();
    for entry in Dir::new(open(directory, path.as_bytes(), OFlags::DIRECTORY)?)? {
        let entry = entry?;
        match entry.file_name().to_bytes() {
            b"." | b".." => {}
            name => found.push((entry.ino(), Text::new(name))),
        }
    }
    Ok(found)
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
