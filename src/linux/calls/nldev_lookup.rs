//! Finding a device in the kernel's RDMA netlink, which lists only those that are fully registered.

use super::device::DeviceHandle;
use crate::model::Fault;
use crate::wire::nldev::{self, DeviceInfo};

pub(super) fn find(device: &DeviceHandle<'_>) -> Result<DeviceInfo, Fault> {
    let cache = &device.worker.registered_devices;
    let devices = match cache.get() {
        Some(devices) => devices,
        None => {
            let devices = device.netlink()?.dump(&nldev::devices_request(), DeviceInfo::parse);
            let devices = devices.map_err(Fault::cannot("list RDMA devices"))?;
            cache.get_or_init(|| devices)
        }
    };
    devices.iter().find(|info| info.name == device.identity.name).cloned().ok_or(Fault::Unsettled)
}
