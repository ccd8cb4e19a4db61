//! One line on a terminal that says what we are waiting for, and is gone at the end.

use std::io::{IsTerminal, Write};
use std::time::Duration;

use crate::linux::clock;
use crate::time::Moment;

/// A command that ends sooner shows no line, which would only flicker.
const SILENCE: Duration = Duration::from_millis(300);

pub struct Progress {
    is_wanted: bool,
    silent_until: Option<Moment>,
    shown: String,
}

impl Progress {
    /// Shows nothing unless `is_wanted` and standard error is a terminal.
    pub fn new(is_wanted: bool) -> Progress {
        let is_wanted = is_wanted && std::io::stderr().is_terminal();
        Progress { is_wanted, silent_until: is_wanted.then(|| clock::now() + SILENCE), shown: String::new() }
    }

    /// When to call [`Progress::show`] again even if there is no news.
    pub fn deadline(&self) -> Option<Moment> {
        self.silent_until
    }

    pub fn show(&mut self, line: String) {
        self.silent_until.take_if(|until| *until <= clock::now());
        if self.is_wanted && self.silent_until.is_none() && line != self.shown {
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
