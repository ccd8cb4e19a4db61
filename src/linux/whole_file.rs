//! Replacing a file so that its readers never see a part of it.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// Anyone may read the new file. If it cannot be written whole, the old one stays.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut draft = path.as_os_str().to_owned();
    draft.push(format!(".{:08x}.tmp", fastrand::u32(..)));
    // Others may be able to write the directory, and must not be able to lead us to another file.
    let mut file = File::create_new(&draft)?;
    file.write_all(content)
        .and_then(|()| file.set_permissions(Permissions::from_mode(0o644)))
        .and_then(|()| fs::rename(&draft, path))
        .inspect_err(|_| drop(fs::remove_file(&draft)))
}
