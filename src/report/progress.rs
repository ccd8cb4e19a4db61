//! One line on a terminal that says what we are waiting for, and is gone at the end.

use std::io::{IsTerminal, Write};

pub struct Progress {
    is_wanted: bool,
    shown: String,
}

impl Progress {
    /// Shows nothing unless `is_wanted` and standard error is a terminal.
    pub fn new(is_wanted: bool) -> Progress {
        Progress { is_wanted: is_wanted && std::io::stderr().is_terminal(), shown: String::new() }
    }

    pub fn show(&mut self, line: String) {
        if self.is_wanted && line != self.shown {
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
