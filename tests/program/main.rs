//! The real program, without root, on a tree that stands for the host's files.
//!
//! These are apart from `tests/system`, whose workers make the kernel reap every child of that process.

mod commands;
#[path = "../system/tree.rs"]
mod tree;

use std::ops::Deref;
use std::process::Command;

use tempfile::TempDir;
use tree::Files;

struct Machine {
    files: Files,
}

impl Deref for Machine {
    type Target = Files;

    fn deref(&self) -> &Files {
        &self.files
    }
}

impl Machine {
    /// It is called node07, and has no devices yet.
    fn new() -> Machine {
        let files = Files(TempDir::new().unwrap());
        files.write("/proc/sys/kernel/hostname", "node07\n");
        files.path("/sys/class/infiniband/any");
        Machine { files }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nodedescd"));
        command.args(arguments).env_clear().env("NODEDESCD_TEST_ROOT", self.files.0.path());
        command
    }
}
