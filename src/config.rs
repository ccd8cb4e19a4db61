//! Settings, and which source wins: defaults, the file, `RDMA_NDD_ND_FORMAT`, then `--format`.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::exit::Fatal;
use crate::ids::{Guid, Identity};
use crate::linux::files;
use crate::naming::{Format, host};
use crate::text::Printable;

pub const DEFAULT_PATH: &str = "/etc/nodedescd.toml";
pub const FORMAT_VARIABLE: &str = "RDMA_NDD_ND_FORMAT";
const LONGEST_QUOTE: usize = 120;

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub format: Format,
    pub host: HostSource,
    /// Hostnames that are never published, beside the well-known ones.
    pub placeholders: Vec<String>,
    /// Whether to put our name back when another program replaces it.
    pub mend: bool,
    pub poll_interval: Option<Duration>,
    pub verify_interval: Option<Duration>,
    pub devices: Vec<DeviceRule>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HostSource {
    Kernel,
    Label(String),
    File(PathBuf),
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            format: Format::default(),
            host: HostSource::Kernel,
            placeholders: Vec::new(),
            mend: true,
            // Short enough to have a new master SM right within 30 s.
            poll_interval: Some(Duration::from_secs(20)),
            verify_interval: Some(Duration::from_secs(6 * 3600)),
            devices: Vec::new(),
        }
    }
}

impl Settings {
    /// `None` if the device is excluded. The first rule that matches decides.
    pub fn format_for(&self, device: &Identity) -> Option<&Format> {
        match self.devices.iter().find(|rule| rule.matches(device)) {
            Some(rule) if rule.exclude => None,
            Some(DeviceRule { format: Some(format), .. }) => Some(format),
            _ => Some(&self.format),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DeviceRule {
    name: Option<NamePattern>,
    guid: Option<Guid>,
    format: Option<Format>,
    #[serde(default)]
    exclude: bool,
}

impl DeviceRule {
    fn matches(&self, device: &Identity) -> bool {
        let any_case = glob::MatchOptions { case_sensitive: false, ..glob::MatchOptions::new() };
        let name_matches = |pattern: &NamePattern| pattern.0.matches_with(&device.name.to_string_lossy(), any_case);
        self.name.as_ref().is_none_or(name_matches) && self.guid.is_none_or(|guid| guid == device.guid)
    }

    fn flaw(&self) -> Option<&'static str> {
        if self.name.is_none() && self.guid.is_none() {
            Some("a [[device]] needs a name or a guid")
        } else if self.exclude && self.format.is_some() {
            Some("an excluded [[device]] cannot have a format")
        } else {
            None
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
struct NamePattern(glob::Pattern);

impl TryFrom<String> for NamePattern {
    type Error = glob::PatternError;

    fn try_from(text: String) -> Result<NamePattern, glob::PatternError> {
        glob::Pattern::new(text.trim()).map(NamePattern)
    }
}

/// The file as it is written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: Option<Format>,
    host: Option<Spanned<String>>,
    host_file: Option<Spanned<PathBuf>>,
    #[serde(default)]
    placeholders: Vec<String>,
    mend: Option<bool>,
    poll_seconds: Option<u32>,
    verify_seconds: Option<u32>,
    #[serde(default)]
    device: Vec<Spanned<DeviceRule>>,
}

/// Everything that settings are made from. The daemon publishes its own, for `status` to use.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sources {
    /// From `--config`.
    pub path: Option<PathBuf>,
    pub file: String,
    pub variable: Option<String>,
    pub flag: Option<String>,
}

impl Sources {
    pub fn path(&self) -> &Path {
        self.path.as_deref().unwrap_or(Path::new(DEFAULT_PATH))
    }

    /// The same sources, with the file as it is now. Only the default file may be missing.
    pub fn reread(&self) -> Result<Sources, Fatal> {
        let bytes = match files::read_small(self.path()) {
            Err(error) if error.kind() == ErrorKind::NotFound && self.path.is_none() => Vec::new(),
            read => read.map_err(|error| Fatal::usage(format!("cannot read {}: {error}", self.path().display())))?,
        };
        let file = String::from_utf8(bytes).map_err(|error| {
            let before = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            self.error_after(before, None, "this is not UTF-8 text; save the file as UTF-8")
        })?;
        Ok(Sources { file, ..self.clone() })
    }

    /// The settings, and warnings about a variable that rdma-ndd would take without a word.
    pub fn settings(&self) -> Result<(Settings, Vec<String>), Fatal> {
        let mut settings = self.file_settings()?;
        let mut warnings = Vec::new();
        if let Some(flag) = &self.flag {
            settings.format =
                Format::try_from(flag.clone()).map_err(|flaw| Fatal::usage(format!("--format: {flaw}")))?;
        } else if let Some(variable) = &self.variable {
            let (format, flaw) = Format::lenient(variable);
            warnings.extend(flaw.map(|flaw| format!("{FORMAT_VARIABLE}: {flaw}")));
            if variable.contains("/root") && !format.needs_host() {
                warnings.push(format!(
                    "{FORMAT_VARIABLE} holds /root, which is what systemd makes of %h in a unit; write %%h and %%d there"
                ));
            }
            settings.format = format;
        }
        Ok((settings, warnings))
    }

    fn file_settings(&self) -> Result<Settings, Fatal> {
        let error_at = |offset: usize, message: &str| {
            self.error_after(self.file.as_bytes().get(..offset).unwrap_or_default(), Some(&self.file), message)
        };
        let file: File = toml::from_str(&self.file)
            .map_err(|error| error_at(error.span().map_or(0, |span| span.start), error.message()))?;
        if let Some((at, flaw)) = file.device.iter().find_map(|rule| Some((rule.span().start, rule.get_ref().flaw()?)))
        {
            return Err(error_at(at, flaw));
        }
        let host = match (file.host, file.host_file) {
            (Some(_), Some(path)) => return Err(error_at(path.span().start, "set host or host_file, not both")),
            (Some(label), None) if !is_label(label.get_ref(), &file.placeholders) => {
                return Err(error_at(label.span().start, "host must be one word, and not a placeholder"));
            }
            (None, Some(path)) if path.get_ref().is_relative() => {
                return Err(error_at(path.span().start, "host_file must be an absolute path"));
            }
            (Some(label), None) => HostSource::Label(label.into_inner()),
            (None, Some(path)) => HostSource::File(path.into_inner()),
            (None, None) => HostSource::Kernel,
        };
        let interval = |seconds: u32| (seconds > 0).then(|| Duration::from_secs(seconds.into()));
        let default = Settings::default();
        Ok(Settings {
            format: file.format.unwrap_or(default.format),
            host,
            placeholders: file.placeholders,
            mend: file.mend.unwrap_or(default.mend),
            poll_interval: file.poll_seconds.map_or(default.poll_interval, interval),
            verify_interval: file.verify_seconds.map_or(default.verify_interval, interval),
            devices: file.device.into_iter().map(Spanned::into_inner).collect(),
        })
    }

    fn error_after(&self, before: &[u8], text: Option<&str>, message: &str) -> Fatal {
        let number = before.split(|&byte| byte == b'\n').count();
        // Shown escaped, which brings out a fault that an editor hides, such as a no-break space.
        let line = text.and_then(|text| text.lines().nth(number - 1)).filter(|line| line.len() <= LONGEST_QUOTE);
        let quote = line.map(|line| format!(" (in: {})", Printable(line.trim_ascii()))).unwrap_or_default();
        Fatal::usage(format!("{}, line {number}: {}{quote}", self.path().display(), Printable(message)))
    }
}

fn is_label(label: &str, placeholders: &[String]) -> bool {
    host::is_one_word(label.trim()) && host::Host::real(label, placeholders).is_some()
}
