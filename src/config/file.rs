//! The settings file.

use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use toml::Spanned;

use super::settings::{HostSource, Settings, Verify};
use crate::model::{Printable, cut};
use crate::naming::{DeviceRule, Format, Hostname, Ignored, Rules, hostname};

/// Of `[[device]]` rules. Each is tried on every device.
const MOST_RULES: usize = 10_000;
const LONGEST_QUOTE: usize = 120;
/// Of the start and of the end of a parser's message, which quotes a key or a value whole.
const LONGEST_HALF: usize = 200;

/// The file as it is written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: Option<Format>,
    host: Option<Spanned<String>>,
    host_file: Option<Spanned<PathBuf>>,
    #[serde(default)]
    placeholders: Vec<String>,
    #[serde(default)]
    audit_ignore: Ignored,
    mend: Option<bool>,
    poll_seconds: Option<u32>,
    verify_seconds: Option<u32>,
    #[serde(default)]
    device: Vec<Spanned<DeviceRule>>,
}

pub struct Parsed {
    pub settings: Settings,
    pub has_format: bool,
}

/// An error names its line.
pub fn parse(text: &str) -> Result<Parsed, String> {
    let flaw_at = |offset: usize, message: &str| flaw(text, offset, message);
    let file: File =
        toml::from_str(text).map_err(|error| flaw_at(error.span().map_or(0, |span| span.start), error.message()))?;
    if let Some(rule) = file.device.get(MOST_RULES) {
        return Err(flaw_at(rule.span().start, &format!("there are more than {MOST_RULES} [[device]] rules")));
    }
    for rule in &file.device {
        if let Some(flaw) = rule.get_ref().flaw() {
            return Err(flaw_at(rule.span().start, flaw));
        }
    }
    let mut placeholders = file.placeholders;
    if let Some(label) = &file.host {
        // The site has named this host in so many words, which a pattern does not undo.
        placeholders.retain(|entry| !hostname::is_pattern_for(entry, label.get_ref()));
    }
    let host = match (file.host, file.host_file) {
        (Some(_), Some(path)) => return Err(flaw_at(path.span().start, "set host or host_file, not both")),
        (Some(label), None) => host_label(label.get_ref(), &placeholders)
            .map_err(|flaw| flaw_at(label.span().start, &format!("host {flaw}")))?,
        (None, Some(path)) if path.get_ref().is_relative() => {
            return Err(flaw_at(path.span().start, "host_file must be an absolute path"));
        }
        (None, Some(path)) => HostSource::File(path.into_inner()),
        (None, None) => HostSource::Kernel,
    };
    let (default, has_format) = (Settings::default(), file.format.is_some());
    let settings = Settings {
        rules: Rules {
            format: file.format.unwrap_or_default(),
            devices: file.device.into_iter().map(Spanned::into_inner).collect(),
        },
        host,
        placeholders,
        audit_ignore: file.audit_ignore,
        mend: file.mend.unwrap_or(default.mend),
        poll_interval: match file.poll_seconds {
            None => default.poll_interval,
            Some(0) => None,
            Some(seconds) => Some(Duration::from_secs(seconds.into())),
        },
        verify: match file.verify_seconds {
            None => default.verify,
            Some(0) => Verify::Never,
            Some(seconds) => Verify::Every(Duration::from_secs(seconds.into())),
        },
    };
    Ok(Parsed { settings, has_format })
}

pub fn host_label(label: &str, placeholders: &[String]) -> Result<HostSource, String> {
    match (hostname::flaw_of_label(label), Hostname::real(label, placeholders)) {
        (Some(flaw), _) => Err(flaw),
        (None, None) => Err("must be one word, and not a placeholder".to_owned()),
        (None, Some(_)) => Ok(HostSource::Label(label.to_owned())),
    }
}

pub fn line_number(before: &[u8]) -> usize {
    before.split(|&byte| byte == b'\n').count()
}

fn flaw(text: &str, offset: usize, message: &str) -> String {
    let number = line_number(cut(text, offset).as_bytes());
    let quote = match text.lines().nth(number - 1) {
        // Shown escaped, which brings out a fault that an editor hides, such as a no-break space.
        Some(line) if line.len() <= LONGEST_QUOTE => format!(" (in: {})", Printable(line.trim_ascii())),
        _ => String::new(),
    };
    let message = without_middle(message).replace("expected u32", "expected a whole number of seconds, with no quotes");
    format!("line {number}: {}{quote}", Printable(&message))
}

fn without_middle(message: &str) -> String {
    if message.len() <= 2 * LONGEST_HALF {
        return message.to_owned();
    }
    let end = &message[cut(message, message.len() - LONGEST_HALF).len()..];
    format!("{}...{end}", cut(message, LONGEST_HALF))
}
