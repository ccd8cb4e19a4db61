//! Which ports' IPoIB interfaces have lost or gained their carrier. That is the only event that hints at a port's state.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::linux::root::Root;
use crate::linux::sysfs;
use crate::model::{DeviceId, Identity, PortNumber};

/// The kernel's count of each port's changes, which also shows a loss and return that it reported as one event.
#[derive(Default)]
pub struct Carriers(BTreeMap<(DeviceId, PortNumber), u32>);

impl Carriers {
    /// The ports whose count has changed since the last call.
    pub fn changed<'a>(
        &mut self,
        root: &Root,
        devices: impl Iterator<Item = &'a Identity>,
    ) -> Vec<(DeviceId, PortNumber)> {
        let before = std::mem::take(&mut self.0);
        for device in devices {
            let interfaces = fs::read_dir(sysfs::directory(root, &device.name).join("device/net"));
            let counts = interfaces.into_iter().flatten().flatten().filter_map(|interface| count(&interface.path()));
            self.0.extend(counts.map(|(port, changes)| ((device.id, port), changes)));
        }
        let has_changed = |(port, changes): &(_, &u32)| before.get(*port).unwrap_or(&0) != *changes;
        self.0.iter().filter(has_changed).map(|(port, _)| *port).collect()
    }
}

/// `None` unless it is a port's own IPoIB interface. A child, such as a pod's, gains a carrier by being made.
fn count(interface: &Path) -> Option<(PortNumber, u32)> {
    let read = |name: &str| fs::read_to_string(interface.join(name)).ok()?.trim().parse::<u32>().ok();
    if read("type")? != u32::from(libc::ARPHRD_INFINIBAND) || read("iflink")? != read("ifindex")? {
        return None;
    }
    Some((read("dev_port")?.saturating_add(1), read("carrier_changes")?))
}
