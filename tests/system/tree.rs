//! A directory that stands for a host's files.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use nodedescd::linux::root::Root;
use tempfile::TempDir;

pub struct Files(pub TempDir);

impl Files {
    pub fn root(&self) -> Root {
        Root::new(self.0.path())
    }

    /// Its directory is made.
    pub fn path(&self, path: &str) -> PathBuf {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        fs::write(self.path(path), content).unwrap();
        self.path(path)
    }

    /// An Ethernet device that holds its default name. One with an InfiniBand port would need the kernel.
    pub fn add_device(&self, parent: &str, name: &str, ports: u32) {
        let directory = format!("/sys/devices/{parent}/infiniband/{name}");
        self.write(&format!("{directory}/node_desc"), format!("node07 {name}\n"));
        self.write(&format!("{directory}/node_guid"), "0002:c903:00a1:b2c3\n");
        (1..=ports).for_each(|port| drop(self.write(&format!("{directory}/ports/{port}/link_layer"), "Ethernet\n")));
        symlink("../..", self.path(&format!("{directory}/device"))).unwrap();
        symlink(
            format!("../../devices/{parent}/infiniband/{name}"),
            self.path(&format!("/sys/class/infiniband/{name}")),
        )
        .unwrap();
    }
}
