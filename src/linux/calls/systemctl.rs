//! Asking systemd how the service is set up.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

use super::files;
use crate::linux::pool::Worker;
use crate::linux::root::Root;

pub const UNIT: &str = "rdma-ndd.service";

pub fn is_booted(root: &Root) -> bool {
    root.join("/run/systemd/system").exists()
}

/// The unit's properties, a line for each value.
pub fn show(_: &Worker, properties: &str) -> Option<String> {
    // A worker has no standard descriptors, and the child's own must not land on their numbers.
    let _standard = [(); 3].map(|()| File::open("/dev/null"));
    let mut systemctl = Command::new("systemctl");
    systemctl.args(["show", "--property", properties, UNIT]).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut output = Vec::new();
    // The kernel reaps our children, so there is no status to wait for.
    systemctl.spawn().ok()?.stdout?.read_to_end(&mut output).ok()?;
    Some(String::from_utf8_lossy(&output).into_owned())
}

/// The value that the unit would give the variable `key`.
pub fn unit_variable(worker: &Worker, key: &str) -> Option<String> {
    variable_in(worker, &show(worker, "Environment,EnvironmentFiles")?, key)
}

/// Files override `Environment=`, and later ones earlier ones.
pub fn variable_in(worker: &Worker, properties: &str, key: &str) -> Option<String> {
    let values = |property| properties.lines().rev().filter_map(move |line: &str| line.strip_prefix(property));
    let mut paths = values("EnvironmentFiles=").filter_map(|value| Some(value.rsplit_once(" (")?.0));
    paths.find_map(|path| files::read_variable(worker, Path::new(path), key)).or_else(|| {
        let mut assignments = values("Environment=").filter_map(shlex::split).flatten();
        assignments.find_map(|assignment| Some(assignment.strip_prefix(key)?.strip_prefix('=')?.to_owned()))
    })
}
