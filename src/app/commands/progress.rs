//! One line on a terminal that says what we are waiting for, and is gone at the end.

use std::io::{IsTerminal, Write};
use std::time::Duration;

use crate::engine::Row;
use crate::linux::clock;
use crate::model::{Moment, Printable};
use crate::output::advice::advice;
use crate::output::table::place;

/// A command that ends sooner shows no line, which would only flicker.
const SILENCE: Duration = Duration::from_millis(300);

pub struct Progress {
    /// `None` if no line is wanted.
    starts_at: Option<Moment>,
    shown: String,
}

impl Progress {
    /// Shows nothing unless standard error is a terminal that has no log on it.
    pub fn new() -> Progress {
        let is_wanted = std::io::stderr().is_terminal() && !tracing::enabled!(tracing::Level::DEBUG);
        Progress { starts_at: is_wanted.then(|| clock::now() + SILENCE), shown: String::new() }
    }

    /// When to show the line even if there is no news.
    pub fn deadline(&self) -> Option<Moment> {
        self.starts_at.filter(|&at| at > clock::now())
    }

    pub fn is_due(&self) -> bool {
        self.starts_at.is_some_and(|at| at <= clock::now())
    }

    pub fn show_pending(&mut self, rows: &[Row]) {
        let mut pending = rows.iter().filter(|row| row.is_pending);
        let Some(row) = pending.next() else { return };
        let others = match pending.count() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        let reason = advice(row).unwrap_or("reading the card".to_owned());
        self.show(format!(
            "waiting for {}{others}: {}",
            place(&row.device.to_string_lossy(), row.port),
            Printable(&reason)
        ));
    }

    pub async fn during<T>(&mut self, line: &str, work: impl Future<Output = T>) -> T {
        let mut work = std::pin::pin!(work);
        tokio::select! {
            outcome = &mut work => return outcome,
            () = clock::sleep_until(self.starts_at) => self.show(line.to_owned()),
        }
        work.await
    }

    fn show(&mut self, line: String) {
        if self.is_due() && line != self.shown {
            // Erase the line, and keep the terminal from wrapping the new one.
            write!(std::io::stderr(), "\r\x1b[K\x1b[?7l{line}\x1b[?7h").ok();
            self.shown = line;
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.show(String::new());
    }
}
