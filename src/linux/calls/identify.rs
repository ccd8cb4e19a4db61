//! Finding out what kind of device this is.

use super::device::DeviceHandle;
use super::{gpu_board, nldev_lookup};
use crate::model::{Driver, Fault, PortNumber, Properties, is_virtual_function};

pub fn properties(device: &DeviceHandle<'_>) -> Result<Properties, Fault> {
    if_current(device, read_sysfs(device).and_then(|properties| add_netlink(device, properties)))
}

/// All but what RDMA netlink tells: there is no index, and an SMI sub-device passes for a card.
pub fn properties_from_sysfs(device: &DeviceHandle<'_>) -> Result<Properties, Fault> {
    if_current(device, read_sysfs(device))
}

fn if_current(device: &DeviceHandle<'_>, properties: Result<Properties, Fault>) -> Result<Properties, Fault> {
    // An error is beside the point if the device has left its name.
    device.check_current()?;
    properties
}

fn read_sysfs(device: &DeviceHandle<'_>) -> Result<Properties, Fault> {
    let guid = device.attribute("node_guid")?.parse();
    let mut properties = Properties {
        guid: guid.map_err(|error| device.cannot_read("node_guid", error))?,
        driver: driver(device),
        is_virtual: is_virtual(device),
        is_sub_device: false,
        is_board_internal: false,
        index: None,
        infiniband_ports: Vec::new(),
        ethernet_ports: Vec::new(),
    };
    for number in port_numbers(device)? {
        match device.port_attribute(number, "link_layer")?.as_str() {
            "InfiniBand" => properties.infiniband_ports.push(number),
            _ => properties.ethernet_ports.push(number),
        }
    }
    properties.is_board_internal = !properties.is_ethernet() && gpu_board::is_bridge(device);
    Ok(properties)
}

fn add_netlink(device: &DeviceHandle<'_>, mut properties: Properties) -> Result<Properties, Fault> {
    if !properties.is_ethernet() {
        let info = nldev_lookup::find(device)?;
        (properties.index, properties.is_sub_device) = (Some(info.index), info.is_sub_device);
        if info.is_omni_path {
            properties.driver = Driver::Hfi1;
        }
    }
    Ok(properties)
}

fn port_numbers(device: &DeviceHandle<'_>) -> Result<Vec<PortNumber>, Fault> {
    let names = device.entries("ports").map_err(|error| device.cannot_read("ports", error))?;
    let mut numbers: Vec<PortNumber> = names.filter_map(|name| name.to_string_lossy().parse().ok()).collect();
    numbers.sort_unstable();
    // The kernel makes the directory before it fills it.
    if numbers.is_empty() { Err(Fault::Unsettled) } else { Ok(numbers) }
}

/// Netlink tells Omni-Path only from Linux 5.2 on, and qib never.
fn driver(device: &DeviceHandle<'_>) -> Driver {
    let link = device.link("device/driver").unwrap_or_default();
    let name = device.identity.name.as_bytes();
    if link.as_bytes() == b"hfi1" || name.starts_with(b"hfi1_") {
        Driver::Hfi1
    } else if link.as_bytes() == b"ib_qib" || name.starts_with(b"qib") {
        Driver::Qib
    } else {
        Driver::Other
    }
}

/// Inside a virtual machine there is no physical function to link to, and only the part number tells.
fn is_virtual(device: &DeviceHandle<'_>) -> bool {
    let part_number = || device.attribute("hca_type").ok()?.strip_prefix("MT")?.parse().ok();
    let is_sub_function = device.attribute("device/sfnum").is_ok();
    is_sub_function || device.link("device/physfn").is_some() || part_number().is_some_and(is_virtual_function)
}
