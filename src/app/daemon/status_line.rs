//! What `systemctl status` shows.

use std::io::ErrorKind;

use crate::engine::Snapshot;
use crate::linux::notify::Notifier;
use crate::output::summary;

pub struct StatusLine {
    /// `None` unless systemd has started us.
    notifier: Option<Notifier>,
    sent: String,
}

impl StatusLine {
    pub fn open() -> StatusLine {
        StatusLine { notifier: Notifier::open(), sent: String::new() }
    }

    /// Says whether it must be tried again, since systemd is not reading.
    pub fn show(&mut self, snapshot: &Snapshot, has_refused_reload: bool) -> bool {
        let Some(notifier) = &self.notifier else { return false };
        // Every user can read this line, so it does not quote the file.
        let refusal = if has_refused_reload { "new settings refused, see the journal; " } else { "" };
        let status = format!("{refusal}{}", summary(&snapshot.rows));
        if status != self.sent {
            match notifier.send_status(&status) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => return true,
                Err(error) => tracing::debug!("cannot notify systemd: {error}"),
                Ok(()) => {}
            }
            self.sent = status;
        }
        false
    }
}
