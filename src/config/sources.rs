//! Which source of settings wins: defaults, the file, `RDMA_NDD_ND_FORMAT`, then the command line.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use super::file::{self, Parsed};
use super::settings::Settings;
use crate::model::{Fatal, Printable, cut};
use crate::naming::{Format, FormatError, hostname};

const DEFAULT_PATH: &str = "/etc/nodedescd.toml";
pub const FORMAT_VARIABLE: &str = "RDMA_NDD_ND_FORMAT";

/// Everything that settings are made from. The daemon tells its own, so that commands want what it wants.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sources {
    /// From `--config`.
    pub path: Option<PathBuf>,
    pub file: String,
    pub variable: Option<String>,
    /// From `--format`.
    pub format: Option<String>,
    /// From `--host`.
    pub host: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FormatSource {
    Default,
    File,
    Variable,
    CommandLine,
}

impl Sources {
    pub fn path(&self) -> &Path {
        self.path.as_deref().unwrap_or(Path::new(DEFAULT_PATH))
    }

    /// The same sources, with what a read of the file gave. Only the default file may be missing.
    pub fn with_file(&self, read: io::Result<Vec<u8>>) -> Result<Sources, Fatal> {
        let bytes = match read {
            Err(error) if error.kind() == io::ErrorKind::NotFound && self.path.is_none() => Vec::new(),
            Err(error) => return Err(Fatal::usage(format!("cannot read {}: {error}", self.path().display()))),
            Ok(bytes) => bytes,
        };
        let file = String::from_utf8(bytes).map_err(|error| {
            let number = file::line_number(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
            self.flaw_of_file(format!("line {number}: this is not UTF-8 text; save the file as UTF-8"))
        })?;
        Ok(Sources { file, ..self.clone() })
    }

    /// The settings, and warnings about whatever in them does not do what it seems to.
    pub fn settings(&self) -> Result<(Settings, Vec<String>), Fatal> {
        let Parsed { mut settings, has_format } = file::parse(&self.file).map_err(|flaw| self.flaw_of_file(flaw))?;
        let files_format = has_format.then(|| settings.rules.format.clone());
        let mut warnings = Vec::from_iter(settings.placeholders.iter().find_map(|entry| {
            let flaw = hostname::flaw_of_placeholder(entry)?;
            Some(format!("placeholders: \"{}\" is not taken for a pattern: {flaw}", Printable(cut(entry, 64))))
        }));
        if let Some(label) = &self.host {
            settings.host = file::host_label(label, &settings.placeholders)
                .map_err(|flaw| Fatal::usage(format!("--host {flaw}")))?;
        }
        if let Some(format) = &self.format {
            settings.rules.format =
                Format::try_from(format.clone()).map_err(|flaw| Fatal::usage(format!("--format: {flaw}")))?;
        } else if let Some(variable) = &self.variable {
            let (format, flaw) = Format::lenient(variable);
            match flaw {
                Some(flaw @ FormatError::TooLong) => return Err(Fatal::usage(format!("{FORMAT_VARIABLE}: {flaw}"))),
                Some(flaw) => warnings.push(format!("{FORMAT_VARIABLE}: {flaw}")),
                None => {}
            }
            if variable.contains("/root") && !format.needs_host() {
                warnings.push(format!(
                    "{FORMAT_VARIABLE} holds /root, which is what systemd makes of %h in a unit; write %%h and %%d there"
                ));
            }
            settings.rules.format = format;
        }
        if let Some(ignored) = files_format.filter(|format| *format != settings.rules.format) {
            warnings.push(self.overriding(&ignored, &settings.rules.format));
        }
        Ok((settings, warnings))
    }

    /// Where the format of a device with no format of its own comes from.
    pub fn format_source(&self) -> FormatSource {
        match (&self.format, &self.variable) {
            (Some(_), _) => FormatSource::CommandLine,
            (None, Some(_)) => FormatSource::Variable,
            (None, None) if file::parse(&self.file).is_ok_and(|parsed| parsed.has_format) => FormatSource::File,
            (None, None) => FormatSource::Default,
        }
    }

    fn overriding(&self, ignored: &Format, format: &Format) -> String {
        let (source, remedy) = match self.format {
            Some(_) => ("--format", ""),
            None => (
                FORMAT_VARIABLE,
                "; to use the file's, unset the variable (`systemctl cat rdma-ndd` shows where the service gets it) \
                 and restart the service",
            ),
        };
        format!(
            "the format \"{ignored}\" in {} is overridden by \"{format}\" from {source}{remedy}",
            self.path().display()
        )
    }

    fn flaw_of_file(&self, flaw: impl Display) -> Fatal {
        Fatal::usage(format!("{}, {flaw}", self.path().display()))
    }
}
