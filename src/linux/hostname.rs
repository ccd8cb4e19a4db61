//! Reading the machine's name.

use std::io;
use std::path::Path;

use super::files;
use crate::config::{HostSource, Settings};
use crate::naming::{Host, host};

/// `None` while there is only a placeholder. An error is about `host_file`.
pub fn read(settings: &Settings) -> io::Result<Option<Host>> {
    let real = |name: &str| Host::real(name, &settings.placeholders);
    Ok(match &settings.host {
        HostSource::Label(label) => real(label),
        HostSource::File(path) => read_label(path)?.as_deref().and_then(real),
        HostSource::Kernel => {
            let name = String::from_utf8_lossy(rustix::system::uname().nodename().to_bytes()).into_owned();
            real(&name).filter(|_| !is_stand_in(&name))
        }
    })
}

/// A file that is missing or empty has not been provisioned yet.
fn read_label(path: &Path) -> io::Result<Option<String>> {
    let unusable =
        |cause: &dyn std::fmt::Display| io::Error::other(format!("cannot use host_file {}: {cause}", path.display()));
    match files::read_lines(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(unusable(&error)),
        Ok(lines) if lines.len() > 1 || !lines.iter().all(|line| host::is_one_word(line)) => {
            Err(unusable(&"it must hold a single word"))
        }
        Ok(mut lines) => Ok(lines.pop()),
    }
}

/// Whether `name` is the distribution's fallback, or that of the host that built the initramfs.
fn is_stand_in(name: &str) -> bool {
    let holds_name = |path| files::read_lines(path).is_ok_and(|lines| lines.iter().any(|line| line == name));
    if holds_name("/etc/hostname") {
        // One image may boot many machines, so only the command line can vouch for its copy.
        return is_in_initramfs() && !is_on_command_line(name);
    }
    // A root with no name of its own inherits the image's, which the initramfs has noted for us.
    (holds_name("/run/nodedescd/image-hostname") && !is_on_command_line(name))
        || holds_name("/run/systemd/default-hostname")
        || files::read_variable("/etc/os-release", "DEFAULT_HOSTNAME").is_some_and(|fallback| fallback == name)
}

/// By systemd's two conventions.
fn is_in_initramfs() -> bool {
    Path::new("/etc/initrd-release").exists() || std::env::var_os("SYSTEMD_IN_INITRD").is_some_and(|value| value == "1")
}

fn is_on_command_line(name: &str) -> bool {
    let gives_name = |word: &str| match word.split_once('=') {
        Some(("hostname" | "systemd.hostname", value)) => value == name,
        Some(("ip", fields)) => fields.split(':').any(|field| field == name),
        _ => false,
    };
    files::read_lines("/proc/cmdline").is_ok_and(|lines| lines.iter().flat_map(|line| line.split(' ')).any(gives_name))
}
