//! What `preview` prints.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::errors::Explain;
use super::table::{columns, paragraph};
use crate::config::{FORMAT_VARIABLE, FormatSource, HostSource, Settings, Sources};
use crate::model::{Printable, Text};
use crate::naming::{Candidate, Choice, DeviceRule, NameWarning, Rules, Wanted};

/// Stands in for a hostname that this host lacks.
pub const EXAMPLE_HOST: &str = "node07";

pub struct Preview<'a> {
    pub sources: &'a Sources,
    pub rules: &'a Rules,
    pub names: Vec<Name<'a>>,
    pub origin: Origin,
    pub warnings: BTreeSet<NameWarning>,
    /// Of the settings, in the words of whoever found them.
    pub flaws: Vec<String>,
    pub is_host_made_up: bool,
}

pub struct Name<'a> {
    pub device: Candidate<'a>,
    pub wanted: Wanted,
}

/// Where the devices come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    ThisHost,
    /// Only their names are real.
    Given,
    Examples,
}

impl Preview<'_> {
    /// The first two devices that a fabric would know by one name. No SM reads that of an Ethernet device.
    pub fn namesakes(&self) -> Option<(&Text, &Text)> {
        let mut holders = BTreeMap::new();
        let may_be_on_fabric = |name: &&Name<'_>| name.device.properties.is_none() || name.device.is_on_fabric();
        self.names.iter().filter(may_be_on_fabric).find_map(|Name { device, wanted }| {
            let name = &device.identity.name;
            Some((holders.insert(wanted.text()?, name)?, name))
        })
    }

    /// The devices that each rule decides, by its position. `None` has those that no rule matches.
    fn devices_by_rule(&self) -> BTreeMap<Option<usize>, Vec<String>> {
        let mut groups: BTreeMap<_, Vec<String>> = BTreeMap::new();
        for Name { device: Candidate { identity, properties, .. }, .. } in &self.names {
            if self.rules.choose(identity, *properties) != Choice::Undecided {
                let rule = self.rules.rule_for(identity, *properties);
                groups.entry(rule).or_default().push(identity.name.to_string_lossy().into_owned());
            }
        }
        groups
    }

    fn rule(&self, index: usize) -> String {
        format!("rule {} ({})", index + 1, self.rules.devices[index])
    }

    fn write_table(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = vec![["DEVICE", "NAME"].map(str::to_owned)];
        for Name { device, wanted } in &self.names {
            let name = match wanted {
                Wanted::Text(text) => format!("\"{}\"", text.as_str()),
                Wanted::Excluded => "excluded".to_owned(),
                Wanted::AwaitingHost | Wanted::AwaitingProperties => {
                    "unknown, since the device cannot be read".to_owned()
                }
            };
            lines.push([device.identity.name.to_string_lossy().into_owned(), name]);
        }
        columns(f, &lines)
    }

    fn format_line(&self) -> String {
        let source = match self.sources.format_source() {
            FormatSource::Default => "the default".to_owned(),
            FormatSource::File => format!("from {}", self.sources.path().display()),
            FormatSource::Variable => format!("from {FORMAT_VARIABLE}"),
            FormatSource::CommandLine => "from --format".to_owned(),
        };
        format!("format: \"{}\", {source}", self.rules.format)
    }

    fn rule_lines(&self) -> Vec<String> {
        let mut groups = self.devices_by_rule();
        let others = groups.remove(&None).filter(|_| !self.rules.devices.is_empty());
        let ruled = groups.into_iter().filter_map(|(index, devices)| Some((self.rule(index?), devices)));
        let lines = ruled.chain(others.map(|devices| ("no rule".to_owned(), devices)));
        lines.map(|(rule, devices)| format!("{rule}: {}", devices.join(", "))).collect()
    }

    fn rule_warnings(&self) -> Vec<String> {
        let used = self.devices_by_rule();
        let warning = |(index, rule): (usize, &DeviceRule)| {
            // A device that cannot be read may be the one that a rule is for.
            let matches: Vec<Option<bool>> =
                self.names.iter().map(|name| rule.matches(name.device.identity, name.device.properties)).collect();
            let words = match (rule.why_never_matching(), self.origin) {
                _ if used.contains_key(&Some(index)) => return None,
                (Some(why), _) => format!("can match nothing: {why}"),
                (None, Origin::Examples) => return None,
                (None, Origin::Given) if !rule.goes_by_name_alone() => return None,
                _ if matches.contains(&None) => return None,
                _ if matches.contains(&Some(true)) => "matches only devices that an earlier rule takes".to_owned(),
                (None, Origin::Given) => "matches none of these devices".to_owned(),
                (None, Origin::ThisHost) => "matches none of this host's devices".to_owned(),
            };
            Some(format!("{} {words}", self.rule(index)))
        };
        self.rules.devices.iter().enumerate().filter_map(warning).collect()
    }

    fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.rules.formats().any(|format| !format.needs_host()) {
            warnings.push("a format has neither %h nor %H, so its names do not change from host to host".to_owned());
        }
        let of_names = self.warnings.iter().filter(|warning| **warning != NameWarning::Duplicate);
        warnings.extend(of_names.map(NameWarning::explain).chain(self.flaws.clone()).chain(self.rule_warnings()));
        warnings
    }
}

impl fmt::Display for Preview<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_table(f)?;
        writeln!(f)?;
        let mut lines = vec![self.format_line()];
        lines.extend(self.rule_lines());
        if let Some((first, second)) = self.namesakes() {
            lines.push(format!("error: {first} and {second}: {}", NameWarning::Duplicate.explain()));
        }
        lines.extend(self.warnings().iter().map(|words| format!("warning: {words}")));
        if self.is_host_made_up {
            lines.push(format!("note: the host has no name yet, so {EXAMPLE_HOST} stands in"));
        }
        if self.origin != Origin::ThisHost {
            lines.push("note: these devices are examples, with made-up GUIDs and PCI addresses".to_owned());
        }
        lines.iter().try_for_each(|line| paragraph(f, line))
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
