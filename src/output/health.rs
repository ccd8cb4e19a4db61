//! What `health` has found, its exit code, and the one line that it prints.

use std::collections::BTreeMap;
use std::time::Duration;

use super::errors::span;
use crate::model::{Exit, Text};

/// In the order in which they are printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Finding {
    /// The only one that is more than a warning.
    Nameless,
    /// The name is wrong, and this is why that drains no node.
    Excused(&'static str),
    OtherName,
    Unreadable,
    NoListing,
    NoHostname,
    SettingsRefused,
    ReloadRefused,
    DaemonStopped,
    DaemonHung,
    DaemonOfOtherRelease,
    Unverifiable,
}

#[derive(Default)]
pub struct Health {
    /// Each with the devices that it is about, if any.
    findings: BTreeMap<Finding, Vec<Text>>,
    /// Of the card that has been nameless for longest, which is the first of those. `None` if no time is known.
    nameless_for: Option<Duration>,
}

impl Health {
    pub fn add(&mut self, finding: Finding, device: Option<&Text>) {
        let devices = self.findings.entry(finding).or_default();
        devices.extend(device.filter(|device| devices.last() != Some(device)).cloned());
    }

    pub fn add_nameless(&mut self, device: &Text, age: Option<Duration>) {
        let devices = self.findings.entry(Finding::Nameless).or_default();
        devices.insert(if age > self.nameless_for { 0 } else { devices.len() }, device.clone());
        self.nameless_for = self.nameless_for.max(age);
    }

    pub fn exit(&self, grace: Duration) -> Exit {
        let fails = if grace.is_zero() { !self.findings.is_empty() } else { self.nameless_for >= Some(grace) };
        if fails { Exit::Wrong } else { Exit::Right }
    }

    /// Nothing for a healthy host. Otherwise one short line, since it becomes a scheduler's reason.
    pub fn line(&self, grace: Duration) -> String {
        let prefix = match self.findings.keys().next() {
            None => return String::new(),
            _ if self.exit(grace) == Exit::Wrong => "",
            Some(Finding::Nameless) => "within the grace: ",
            Some(_) => "warning: ",
        };
        let parts: Vec<String> = self.findings.iter().map(|(finding, devices)| self.words(*finding, devices)).collect();
        format!("{prefix}{}\n", parts.join("; "))
    }

    fn words(&self, finding: Finding, devices: &[Text]) -> String {
        let devices = match devices {
            [] => String::new(),
            [only] => plain(only),
            [first, others @ ..] => format!("{} and {} more", plain(first), others.len()),
        };
        match finding {
            Finding::Nameless => {
                format!("wrong name on {devices} for {}", self.nameless_for.map_or("an unknown time".to_owned(), span))
            }
            Finding::Excused(why) => format!("wrong name on {devices} ({why})"),
            Finding::OtherName => format!("unexpected name on {devices}"),
            Finding::Unreadable => format!("cannot read {devices}"),
            Finding::NoListing => "cannot list the devices".to_owned(),
            Finding::NoHostname => "no hostname".to_owned(),
            Finding::SettingsRefused => "settings refused".to_owned(),
            Finding::ReloadRefused => "new settings refused".to_owned(),
            Finding::DaemonStopped => "daemon not running".to_owned(),
            Finding::DaemonHung => "daemon not answering".to_owned(),
            Finding::DaemonOfOtherRelease => "daemon of another release".to_owned(),
            Finding::Unverifiable => format!("cannot verify {devices}"),
        }
    }
}

/// NHC passes its reason through the shell's `eval`, and a device can be given any name.
fn plain(device: &Text) -> String {
    device
        .to_string_lossy()
        .replace(|character: char| !character.is_ascii_alphanumeric() && !"_-.".contains(character), "?")
}
