//! Reading the kernel's hostname, and what shows whether it is the machine's own.

use std::os::unix::fs::MetadataExt;
use std::{fs, io};

use super::files;
use crate::linux::pool::Worker;
use crate::model::HostnameClues;

/// The kernel's `PROC_UTS_INIT_INO`.
const FIRST_UTS_NAMESPACE: u64 = 0xefff_fffe;

pub fn kernel_hostname(worker: &Worker) -> io::Result<String> {
    let name = fs::read(worker.root.join("/proc/sys/kernel/hostname"))?;
    Ok(String::from_utf8_lossy(name.strip_suffix(b"\n").unwrap_or(&name)).into_owned())
}

pub fn clues(worker: &Worker) -> HostnameClues {
    let root = &worker.root;
    let lines = |path| files::read_lines(worker, &root.join(path)).unwrap_or_default();
    let mut fallbacks = lines("/run/systemd/default-hostname");
    fallbacks.extend(files::read_variable(worker, &root.join("/etc/os-release"), "DEFAULT_HOSTNAME"));
    let has_own_hostname = root.join("/proc/self/ns/uts").metadata().is_ok_and(|uts| uts.ino() != FIRST_UTS_NAMESPACE);
    // A system container, such as LXC's, is a machine in its own right, and has none of these.
    let is_container = || {
        std::env::var_os("KUBERNETES_SERVICE_HOST").is_some()
            || root.join("/run/.containerenv").exists()
            || root.join("/.dockerenv").exists()
    };
    HostnameClues {
        configured: lines("/etc/hostname"),
        inherited: lines("/run/nodedescd/image-hostname"),
        fallbacks,
        kernel_command_line: lines("/proc/cmdline").join(" "),
        // By systemd's two conventions.
        is_in_initramfs: root.join("/etc/initrd-release").exists()
            || std::env::var_os("SYSTEMD_IN_INITRD").is_some_and(|value| value == "1"),
        is_containers_name: has_own_hostname && is_container(),
    }
}
