//! Reading files that people and other programs write.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

const MAX_BYTES: u64 = 1 << 20;

/// The whole of a file of at most 1 MiB.
pub fn read_small(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(io::Error::other("it is larger than 1 MiB"));
    }
    Ok(bytes)
}

/// The lines of a small text file, trimmed, without blank lines and `#` comments.
pub fn read_lines(path: impl AsRef<Path>) -> io::Result<Vec<String>> {
    let text = String::from_utf8(read_small(path.as_ref())?).map_err(|_| io::Error::other("it is not UTF-8 text"))?;
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    Ok(lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(str::to_owned).collect())
}

/// The value that a file of shell-style `KEY=value` lines gives to `key`.
pub fn read_variable(path: impl AsRef<Path>, key: &str) -> Option<String> {
    let lines = read_lines(path).ok()?;
    let value = lines.iter().rev().find_map(|line| line.strip_prefix(key)?.trim_start().strip_prefix('='))?.trim();
    if value.starts_with(['"', '\'']) {
        shlex::split(value).map(|words| words.join(" "))
    } else {
        Some(value.to_owned())
    }
}
