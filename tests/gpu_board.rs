//! Which devices are an HGX board's bridge, and which are virtual, in a tree that stands for sysfs.

#[path = "system/tree.rs"]
mod tree;

use std::os::unix::fs::symlink;
use std::time::Duration;

use nodedescd::app::commands::survey::list_devices;
use nodedescd::app::runtime::block_on;
use nodedescd::linux::calls::device::DeviceHandle;
use nodedescd::linux::calls::identify::properties_from_sysfs;
use nodedescd::linux::pool::Pool;
use rustix::fs::{CWD, Mode, mkfifoat};
use tempfile::TempDir;
use tree::Files;

const MARKED: &str = "VA\x1aMLX:MODL=C7010Z:SMDL=SW_MNG";
const UNMARKED: &str = "VA\x0fMLX:MODL=CX755A";

/// The names of the devices that are a bridge, and of those that are virtual.
fn identify(files: &Files) -> [Vec<String>; 2] {
    let pool = Pool::new(files.root());
    let (mut bridges, mut virtuals) = (Vec::new(), Vec::new());
    let identify_all = async {
        for device in list_devices(&pool)? {
            let name = device.identity.name.to_string();
            let read = move |worker: &_| properties_from_sysfs(&DeviceHandle::new(worker, &device.identity));
            let properties = pool.run(Duration::from_secs(60), read).await.unwrap().unwrap();
            bridges.extend(properties.is_board_internal.then(|| name.clone()));
            virtuals.extend(properties.is_virtual.then_some(name));
        }
        Ok(())
    };
    block_on(identify_all).unwrap();
    [bridges, virtuals]
}

#[test]
fn a_bridge_is_known_by_its_psid_or_by_a_mark_anywhere_in_its_slot() {
    let files = Files(TempDir::new().unwrap());
    let add = |parent: &str, name: &str, part_number: &str, psid: &str| {
        files.add_device(parent, name, 1);
        for (file, text) in [("ports/1/link_layer", "InfiniBand"), ("hca_type", part_number), ("board_id", psid)] {
            files.write(&format!("/sys/devices/{parent}/infiniband/{name}/{file}"), format!("{text}\n"));
        }
    };
    let path = |name: &str| files.path(&format!("/sys/devices/{name}"));
    let vpd = |function: &str, text: &str| files.write(&format!("/sys/devices/{function}/vpd"), text);
    let blocking_vpd = |function: &str| mkfifoat(CWD, path(&format!("{function}/vpd")), Mode::RWXU).unwrap();

    // The marked function has no RDMA device yet, and the first one's VPD never comes.
    add("0000:05:00.0", "by_blocked_slot", "MT4129", "NEW");
    blocking_vpd("0000:05:00.0");
    vpd("0000:05:00.1", MARKED);
    add("0000:05:00.3", "by_slot", "MT4129", "NEW");
    add("0000:05:01.0", "next_slot", "MT4129", "MT_0000000838");
    vpd("0000:05:01.0", UNMARKED);
    add("0000:06:00.0", "by_psid", "MT4129", "NVD0000000079");
    add("0000:07:00.0", "blocked", "MT4129", "MT_0000000838");
    blocking_vpd("0000:07:00.0");

    add("0000:05:01.1", "function", "MT4126", "MT_0000000838");
    symlink("../0000:05:01.0", path("0000:05:01.1/physfn")).unwrap();
    add("0000:05:01.0/mlx5_core.sf.2", "sub_function", "MT4129", "MT_0000000838");
    files.write("/sys/devices/0000:05:01.0/mlx5_core.sf.2/sfnum", "88\n");
    add("0000:08:00.0", "in_guest", "MT41683", "MT_0000000180");

    let [bridges, virtuals] = identify(&files);
    assert_eq!(bridges, ["by_psid", "by_slot", "by_blocked_slot"]);
    assert_eq!(virtuals, ["function", "in_guest", "sub_function"]);
}
