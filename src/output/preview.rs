//! What `preview` prints.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::errors::Explain;
use super::table::{columns, paragraph};
use crate::config::{FORMAT_VARIABLE, HostSource, Settings, Sources};
use crate::model::{Printable, Text};
use crate::naming::{NameWarning, Wanted};

/// Stands in for a hostname that this host lacks.
pub const EXAMPLE_HOST: &str = "node07";

pub struct Preview {
    pub names: Vec<Name>,
    pub warnings: BTreeSet<NameWarning>,
    /// Of the settings, in the words of whoever found them.
    pub flaws: Vec<String>,
    /// Some format has no host in it, whether or not a device here gets that format.
    pub lacks_host: bool,
    pub is_host_made_up: bool,
    pub are_devices_made_up: bool,
}

pub struct Name {
    pub device: Text,
    pub wanted: Wanted,
    /// No SM reads the name of an Ethernet device.
    pub is_on_fabric: bool,
}

impl Preview {
    /// The first two devices that a fabric would know by one name.
    pub fn namesakes(&self) -> Option<(&Text, &Text)> {
        let mut holders = BTreeMap::new();
        self.names.iter().filter(|name| name.is_on_fabric).find_map(|name| {
            let Wanted::Text(text) = &name.wanted else { return None };
            Some((holders.insert(text, &name.device)?, &name.device))
        })
    }
}

impl fmt::Display for Preview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = vec![["DEVICE", "NAME"].map(str::to_owned)];
        for Name { device, wanted, .. } in &self.names {
            let name = match wanted {
                Wanted::Text(text) => format!("\"{}\"", text.as_str()),
                Wanted::Excluded => "excluded".to_owned(),
                Wanted::AwaitingHost | Wanted::AwaitingProperties => {
                    "unknown, since the device cannot be read".to_owned()
                }
            };
            lines.push([device.to_string_lossy().into_owned(), name]);
        }
        columns(f, &lines)?;
        let mut notes = Vec::new();
        if let Some((first, second)) = self.namesakes() {
            notes.push(("error:", format!("{first} and {second}: {}", NameWarning::Duplicate.explain())));
        }
        if self.lacks_host {
            let words = "a format has neither %h nor %H, so its names do not change from host to host";
            notes.push(("warning:", words.to_owned()));
        }
        let warnings = self.warnings.iter().filter(|warning| **warning != NameWarning::Duplicate);
        notes.extend(warnings.map(NameWarning::explain).chain(self.flaws.clone()).map(|words| ("warning:", words)));
        if self.is_host_made_up {
            notes.push(("note:", format!("the host has no name yet, so {EXAMPLE_HOST} stands in")));
        }
        if self.are_devices_made_up {
            notes.push(("note:", "these devices are examples, with made-up GUIDs and PCI addresses".to_owned()));
        }
        if !notes.is_empty() {
            writeln!(f)?;
        }
        notes.iter().try_for_each(|(label, words)| paragraph(f, &format!("{label} {words}")))
    }
}

/// One line, for settings under which a name would not come from the booted machine's hostname.
pub fn why_not_shareable(sources: &Sources, settings: &Settings) -> String {
    let file = sources.path().display();
    let reason = match &settings.host {
        HostSource::Label(_) if sources.host.is_some() => "--host names this very host".to_owned(),
        HostSource::Label(_) | HostSource::File(_) => {
            format!("{file} sets host or host_file, which name this very host")
        }
        HostSource::Kernel => {
            let source = match (settings.rules.format.needs_host(), &sources.format, &sources.variable) {
                (false, Some(_), _) => "--format".to_owned(),
                (false, None, Some(_)) => FORMAT_VARIABLE.to_owned(),
                _ => format!("a format in {file}"),
            };
            format!("{source} has no %h, so it may name this very host")
        }
    };
    format!("{}\n", Printable(&reason))
}
