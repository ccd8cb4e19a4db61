//! The scan of the devices, and a command's look at them. These have no InfiniBand port, which would need the kernel.

use std::os::unix::fs::symlink;

use nodedescd::app::commands::look::look;
use nodedescd::config::{HostSource, Settings};
use nodedescd::engine::{Memory, Row, Verdict};
use nodedescd::linux::calls::device::DeviceHandle;
use nodedescd::linux::calls::identify;
use nodedescd::linux::events::carriers::Carriers;
use nodedescd::linux::events::watcher::{Change, DeviceWatcher};
use nodedescd::model::{Driver, Fatal, Fault, Identity, Text};
use nodedescd::output::advice::advice;

use crate::*;

const CLASS: &str = "/sys/class/infiniband";

fn seen(watcher: &mut DeviceWatcher) -> Vec<Identity> {
    let identity = |change| if let Change::Seen(identity, _) = change { identity } else { panic!("{change:?}") };
    let mut identities: Vec<Identity> = watcher.scan().unwrap().into_iter().map(identity).collect();
    identities.sort_by_key(|identity| identity.name.clone());
    identities
}

fn status(tree: &Tree) -> Result<Vec<Row>, Fatal> {
    let settings = Settings { host: HostSource::Label("node07".to_owned()), ..Settings::default() };
    Ok(tree.run(async |pool| look(pool, settings, Memory::default(), None, DEADLINE).await)?.rows)
}

#[test]
fn a_scan_tells_only_of_what_has_come_gone_or_been_renamed() {
    let tree = Tree::new();
    tree.add_device("pci0000:3a/0000:3a:00.0/0000:3b:00.1", "mlx5_0", 1);
    let mut watcher = DeviceWatcher::new(tree.root());
    let first = seen(&mut watcher).remove(0);
    assert_eq!((first.pci_address.as_deref(), first.shares_parent), (Some("0000:3b:00.1"), false));
    assert_eq!((watcher.read(first.id), watcher.scan()), (Ok(Text::new("node07 mlx5_0")), Ok(Vec::new())));

    for directory in ["/sys/class/infiniband", "/sys/devices/pci0000:3a/0000:3a:00.0/0000:3b:00.1/infiniband"] {
        fs::rename(tree.path(&format!("{directory}/mlx5_0")), tree.path(&format!("{directory}/ibp59s0"))).unwrap();
    }
    assert_eq!(seen(&mut watcher), [Identity { name: Text::new("ibp59s0"), ..first.clone() }]);

    tree.add_device("pci0000:3a/0000:3a:00.0/0000:3b:00.1", "smi0", 1);
    assert!(seen(&mut watcher)[0].shares_parent);
    fs::remove_file(tree.path("/sys/class/infiniband/ibp59s0")).unwrap();
    assert_eq!(watcher.scan(), Ok(vec![Change::Gone(first.id)]));
}

#[test]
fn a_parent_whose_name_only_ends_like_a_pci_address_is_none() {
    let tree = Tree::new();
    tree.add_device("pci0000:3a/0000:3b:00.1/port:zz:zz.z", "a", 1);
    assert_eq!(seen(&mut DeviceWatcher::new(tree.root()))[0].pci_address.as_deref(), Some("0000:3b:00.1"));
}

#[test]
fn a_card_that_has_gone_no_longer_shares_its_parent() {
    let tree = Tree::new();
    ["a", "b"].into_iter().for_each(|name| tree.add_device("function", name, 1));
    let mut watcher = DeviceWatcher::new(tree.root());
    assert!(seen(&mut watcher).iter().all(|identity| identity.shares_parent));
    ["a", "b"].into_iter().for_each(|name| fs::remove_file(tree.path(&format!("{CLASS}/{name}"))).unwrap());
    assert_eq!(watcher.scan().unwrap().len(), 2);
    tree.add_device("function", "c", 1);
    assert!(!seen(&mut watcher)[0].shares_parent);
}

#[test]
fn what_was_read_under_a_name_that_moved_meanwhile_is_not_believed() {
    let tree = Tree::new();
    ["a", "b"].into_iter().for_each(|name| tree.add_device(name, name, 1));
    let mut watcher = DeviceWatcher::new(tree.root());
    let ids: Vec<_> = seen(&mut watcher).into_iter().map(|identity| identity.id).collect();
    let rename =
        |from, to| fs::rename(tree.path(&format!("{CLASS}/{from}")), tree.path(&format!("{CLASS}/{to}"))).unwrap();
    [("a", "c"), ("b", "a")].into_iter().for_each(|(from, to)| rename(from, to));
    assert_eq!([watcher.read(ids[0]), watcher.read(ids[1])], [Err(Fault::Unsettled), Err(Fault::Unsettled)]);
    assert_eq!(watcher.scan().unwrap().len(), 2);
    assert_eq!([watcher.read(ids[0]), watcher.read(ids[1])], ["node07 a", "node07 b"].map(|text| Ok(Text::new(text))));
}

#[test]
fn only_a_change_of_a_ports_own_ipoib_carrier_counts() {
    let tree = Tree::new();
    ["a", "b"].into_iter().for_each(|name| tree.add_device(name, name, 2));
    let devices = seen(&mut DeviceWatcher::new(tree.root()));
    let set = |interface: &str, values: [u32; 5]| {
        for (name, value) in ["type", "ifindex", "iflink", "dev_port", "carrier_changes"].iter().zip(values) {
            tree.write(&format!("/sys/devices/{interface}/{name}"), format!("{value}\n"));
        }
    };
    set("a/net/ib0", [32, 2, 2, 0, 1]);
    set("a/net/ib1", [32, 3, 3, 1, 1]);
    set("b/net/ib2", [32, 4, 4, 0, 1]);
    let mut carriers = Carriers::default();
    let mut changed = || carriers.changed(&tree.root(), devices.iter());
    changed();
    set("a/net/ib0.8001", [32, 5, 2, 0, 7]);
    set("b/net/eth0", [1, 6, 6, 1, 9]);
    assert_eq!(changed(), []);
    set("a/net/ib1", [32, 3, 3, 1, 3]);
    assert_eq!([changed(), changed()], [vec![(devices[0].id, 2)], vec![]]);
}

#[test]
fn a_write_to_a_card_is_noticed() {
    let tree = Tree::new();
    ["a", "b"].into_iter().for_each(|name| tree.add_device(name, name, 1));
    tree.run(async |_| {
        let mut watcher = DeviceWatcher::watching(tree.root());
        let ids: Vec<_> = seen(&mut watcher).into_iter().map(|identity| identity.id).collect();
        assert!(ids.iter().all(|&id| watcher.read(id).is_ok()));
        tree.write("/sys/class/infiniband/b/node_desc", "rival\n\n");
        watcher.ready().await;
        assert_eq!((watcher.touched(false), watcher.read(ids[1])), (vec![ids[1]], Ok(Text::new("rival\n"))));
    });
}

#[test]
fn a_virtual_function_and_a_driver_are_known_by_any_of_their_signs() {
    let tree = Tree::new();
    ["a", "b", "c", "d", "hfi1_0"].into_iter().for_each(|name| tree.add_device(name, name, 1));
    symlink("../elsewhere", tree.path("/sys/devices/a/physfn")).unwrap();
    tree.write("/sys/class/infiniband/b/hca_type", "MT4126\n");
    symlink("../../bus/pci/drivers/ib_qib", tree.path("/sys/devices/c/driver")).unwrap();
    tree.write("/sys/class/infiniband/d/hca_type", "MT4129\n");
    let devices = seen(&mut DeviceWatcher::new(tree.root()));
    let kinds = move |worker: &_| {
        let properties = devices.iter().map(|device| identify::properties(&DeviceHandle::new(worker, device)).unwrap());
        properties.map(|properties| (properties.is_virtual, properties.driver)).collect::<Vec<_>>()
    };
    let other = |is_virtual| (is_virtual, Driver::Other);
    assert_eq!(
        tree.run(async |pool| pool.run(DEADLINE, kinds).await).unwrap(),
        [other(true), other(true), (false, Driver::Qib), other(false), (false, Driver::Hfi1)]
    );
}

#[test]
fn every_listed_device_has_one_row_and_an_error_names_its_path() {
    let tree = Tree::new();
    for (name, ports) in [("a", 1), ("b", 300), ("c", 1), ("d", 1)] {
        tree.add_device(name, name, ports);
    }
    let missing = ["c/node_guid", "d/node_desc"].map(|file| tree.path(&format!("/sys/class/infiniband/{file}")));
    missing.iter().for_each(|path| fs::remove_file(path).unwrap());
    let rows = status(&tree).unwrap();
    assert_eq!(
        rows.iter().map(|row| (row.port, row.verdict)).collect::<Vec<_>>(),
        [
            (Some(1), Verdict::Ethernet),
            (None, Verdict::Ethernet),
            (None, Verdict::Unverified),
            (Some(1), Verdict::Unverified)
        ]
    );
    for (row, path) in rows[2..].iter().zip(missing) {
        assert!(advice(row).unwrap().contains(path.to_str().unwrap()), "{:?}", advice(row));
    }
}

#[test]
fn no_sysfs_is_an_error_and_no_rdma_core_is_none() {
    let tree = Tree::new();
    assert!(status(&tree).unwrap_err().message.contains("sys/class: No such file or directory"));
    tree.path("/sys/class/net");
    assert_eq!(status(&tree).unwrap(), []);
}
