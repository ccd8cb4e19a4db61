//! Knowing the bridge of an HGX board: a ConnectX-7 whose ports lead to the board's own NVSwitches.

use std::fs;
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use super::device::DeviceHandle;
use super::pcie::PciDevice;
use crate::linux::process;

const CONNECTX_7: &str = "MT4129";
/// The first five are the B200's bridge, as mstflint lists it. The last is the B300's.
const BRIDGE_PSIDS: [&str; 6] =
    ["MT_0000001121", "MT_0000001122", "MT_0000001181", "MT_0000001182", "OMN0000000006", "NVD0000000079"];
/// What NVIDIA's Fabric Manager looks for in the Vital Product Data. Only some of the bridge's functions have it.
const VPD_MARK: &[u8] = b"SMDL=SW_MNG";
const VPD_TIMEOUT: Duration = Duration::from_secs(1);

/// Anyone can read the PSID, and at once. The VPD also tells a bridge whose PSID is new, but only to root.
pub(super) fn is_bridge(device: &DeviceHandle<'_>) -> bool {
    let is = |name, values: &[&str]| device.attribute(name).is_ok_and(|value| values.contains(&value.as_str()));
    let has_mark = || PciDevice::of(device).is_some_and(|function| slot_has_mark(&function).is_ok());
    is("board_id", &BRIDGE_PSIDS) || is("hca_type", &[CONNECTX_7]) && device.worker.root.is_privileged() && has_mark()
}

/// A read of VPD can block, so each is made by a process that can be left behind. One that finds the mark sends a byte.
fn slot_has_mark(function: &PciDevice) -> io::Result<()> {
    let (mut receiver, sender) = UnixStream::pair()?;
    for function in function.functions_of_slot() {
        process::fork_worker([receiver.as_raw_fd(), sender.as_raw_fd()], || {
            let vpd = fs::read(function.directory.join("vpd")).unwrap_or_default();
            if vpd.windows(VPD_MARK.len()).any(|bytes| bytes == VPD_MARK) {
                (&sender).write_all(&[0]).ok();
            }
        })?;
    }
    drop(sender);
    receiver.set_read_timeout(Some(VPD_TIMEOUT))?;
    receiver.read_exact(&mut [0])
}
