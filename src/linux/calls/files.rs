//! Reading files that people and other programs write.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use crate::linux::pool::Worker;
use crate::linux::process;

const MAX_BYTES: u64 = 1 << 20;
/// A worker gives a stalled mount so many seconds, so that one which never comes back leaves none behind.
const LONGEST_STALL: u32 = 30;

/// The file that a command was started with, which may be a pipe. The loop has not begun, so this may wait.
pub fn read_at_start(path: &Path) -> io::Result<Vec<u8>> {
    read_small(open_at_start(path)?)
}

/// The same for input that may be large.
pub fn open_at_start(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// A small file that nobody named, and so nobody is there to feed.
pub fn read_regular_at_start(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a FIFO would wait for a writer.
    let file = OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK).open(path)?;
    if file.metadata()?.is_file() || fs::canonicalize(path)? == Path::new("/dev/null") {
        read_small(file)
    } else {
        Err(io::Error::other("it is not a regular file"))
    }
}

/// The whole of a regular file.
pub fn read(_: &Worker, path: &Path) -> io::Result<Vec<u8>> {
    process::set_alarm(LONGEST_STALL);
    let read = read_regular_at_start(path);
    process::set_alarm(0);
    read
}

fn read_small(file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(io::Error::other("it is larger than 1 MiB"));
    }
    Ok(bytes)
}

/// The lines of a text file, trimmed, without blank lines and `#` comments.
pub fn read_lines(worker: &Worker, path: &Path) -> io::Result<Vec<String>> {
    let text = String::from_utf8(read(worker, path)?).map_err(|_| io::Error::other("it is not UTF-8 text"))?;
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    Ok(lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(str::to_owned).collect())
}

/// The value that a file of shell-style `KEY=value` lines gives to `key`.
pub fn read_variable(worker: &Worker, path: &Path, key: &str) -> Option<String> {
    let lines = read_lines(worker, path).ok()?;
    let value = lines.iter().rev().find_map(|line| line.strip_prefix(key)?.trim_start().strip_prefix('='))?.trim();
    if value.starts_with(['"', '\'']) {
        shlex::split(value).map(|words| words.join(" "))
    } else {
        Some(value.to_owned())
    }
}
