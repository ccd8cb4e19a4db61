//! Telling systemd how we are, and asking it how the service is set up.

use std::process::{Command, Stdio};

use sd_notify::NotifyState;

use super::files;

pub const UNIT: &str = "rdma-ndd.service";

fn notify(states: &[NotifyState<'_>]) {
    if let Err(error) = sd_notify::notify(states) {
        tracing::debug!("cannot notify systemd: {error}");
    }
}

pub fn notify_ready() {
    notify(&[NotifyState::Ready]);
}

pub fn notify_status(status: &str) {
    notify(&[NotifyState::Status(status)]);
}

/// The variable alone proves nothing: a shell that a service started inherits it.
pub fn is_stderr_the_journal() -> bool {
    let stream = rustix::fs::fstat(std::io::stderr()).map(|stat| format!("{}:{}", stat.st_dev, stat.st_ino));
    stream.is_ok_and(|stream| std::env::var("JOURNAL_STREAM").is_ok_and(|journal| journal == stream))
}

/// The value that the unit would give the variable `key`, if systemd runs this host.
pub fn unit_variable(key: &str) -> Option<String> {
    sd_notify::booted().ok().filter(|&booted| booted)?;
    let mut systemctl = Command::new("systemctl");
    systemctl.args(["show", "--property=Environment,EnvironmentFiles", UNIT]).stderr(Stdio::null());
    variable_in(&String::from_utf8_lossy(&systemctl.output().ok()?.stdout), key)
}

/// Files override `Environment=`, and later ones earlier ones.
fn variable_in(properties: &str, key: &str) -> Option<String> {
    let values = |property| properties.lines().rev().filter_map(move |line: &str| line.strip_prefix(property));
    let mut paths = values("EnvironmentFiles=").filter_map(|value| Some(value.rsplit_once(" (")?.0));
    paths.find_map(|path| files::read_variable(path, key)).or_else(|| {
        let mut assignments = values("Environment=").filter_map(shlex::split).flatten();
        assignments.find_map(|assignment| Some(assignment.strip_prefix(key)?.strip_prefix('=')?.to_owned()))
    })
}

#[cfg(test)]
mod tests {
    use super::variable_in;

    #[test]
    fn reads_the_units_environment_and_lets_its_files_win() {
        let inline = "Environment=A=1 \"FORMAT=%h rack7-%d\" FORMAT2=no\n";
        assert_eq!(variable_in(inline, "FORMAT").as_deref(), Some("%h rack7-%d"));
        assert_eq!(variable_in(inline, "FORM"), None);

        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "# site\r\nFORMAT=old\r\nFORMAT=\"%h HCA-%n\"\r\n").unwrap();
        let both = format!(
            "{inline}EnvironmentFiles={} (ignore_errors=no)\nEnvironmentFiles=/missing (ignore_errors=yes)\n",
            file.path().display()
        );
        assert_eq!(variable_in(&both, "FORMAT").as_deref(), Some("%h HCA-%n"));
    }
}
