//! Printing a command's result.

use std::io::{ErrorKind, Write};

use crate::model::Fatal;

/// A reader that has had enough, such as `head`, is no error.
pub fn print(text: &str) -> Result<(), Fatal> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.map_err(Fatal::cannot("write the report")),
    }
}
