//! The commands, with no daemon.

use crate::*;

#[test]
fn the_program_reads_its_hostname_settings_and_devices_under_the_root() {
    let machine = Machine::new();
    machine.write("/proc/sys/kernel/hostname", "node08\n");
    machine.write("/etc/nodedescd.toml", "format = '%h card-%d'");
    machine.add_device("a", "a", 1);
    let preview = machine.command(&["preview"]).output().unwrap();
    assert!(String::from_utf8_lossy(&preview.stdout).contains("node08 card-a"), "{preview:?}");
}
