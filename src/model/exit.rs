//! Exit codes, and the errors that end the program.

use std::fmt::Display;
use std::process::ExitCode;

/// In rising order of gravity, so that the worst of several is their maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Exit {
    Right,
    /// Nothing is known to be wrong, but an SM could not be asked.
    Unverified,
    Wrong,
    /// Bad usage or settings.
    Usage,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> ExitCode {
        ExitCode::from(match exit {
            Exit::Right => 0,
            Exit::Wrong => 1,
            Exit::Usage => 2,
            Exit::Unverified => 3,
        })
    }
}

/// One plain sentence, and the code to exit with.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Fatal {
    pub exit: Exit,
    pub message: String,
}

impl Fatal {
    pub fn usage(message: impl Display) -> Fatal {
        Fatal { exit: Exit::Usage, message: message.to_string() }
    }

    pub fn failure(message: impl Display) -> Fatal {
        Fatal { exit: Exit::Wrong, message: message.to_string() }
    }

    /// For `map_err`: says what could not be done, and why.
    pub fn cannot<E: Display>(action: &str) -> impl FnOnce(E) -> Fatal {
        move |error| Fatal::failure(format!("cannot {action}: {error}"))
    }
}
