//! Which name each of a host's devices should have: the hostname, the numbers of `%n`, and what is remembered of both.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::context::Context;
use super::device::{Access, Device};
use super::log::LogMessage;
use crate::config::Settings;
use crate::model::{DeviceId, Text};
use crate::naming::{self, Candidate, Choice, Claimant, Hostname, NameWarning, Numbering, Wanted};

/// Boxed, since a map that grows at one end leaves half of its slots empty.
pub(super) type Devices = BTreeMap<DeviceId, Box<Device>>;

/// What an engine has learnt that a fresh look at the host would not show.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Memory {
    /// The last real hostname.
    pub host: Option<Hostname>,
    pub read_only: BTreeSet<DeviceId>,
    /// With `mend` off: the last name that we gave each card, which stays ours to replace.
    pub own_texts: BTreeMap<DeviceId, Text>,
    pub numbering: Numbering,
}

enum HostnameState {
    Unread,
    Placeholder,
    Real(Hostname),
    /// A placeholder that comes back leaves the last real name in force.
    Lost(Hostname),
}

impl HostnameState {
    fn host(&self) -> Option<&Hostname> {
        if let HostnameState::Real(host) | HostnameState::Lost(host) = self { Some(host) } else { None }
    }
}

pub(super) struct Names {
    hostname: HostnameState,
    numbering: Numbering,
    /// What another engine knew of devices that we have yet to see.
    read_only: BTreeSet<DeviceId>,
    own_texts: BTreeMap<DeviceId, Text>,
    awaits_host: bool,
    /// The flaws of the names as they are planned now.
    warnings: BTreeSet<NameWarning>,
}

impl Names {
    /// An engine that `may_write` finds out for itself which devices are read-only.
    pub fn new(memory: Memory, may_write: bool) -> Names {
        Names {
            hostname: memory.host.map_or(HostnameState::Unread, HostnameState::Real),
            numbering: memory.numbering,
            read_only: if may_write { BTreeSet::new() } else { memory.read_only },
            own_texts: memory.own_texts,
            awaits_host: false,
            warnings: BTreeSet::new(),
        }
    }

    pub fn has_host(&self) -> bool {
        self.hostname.host().is_some()
    }

    /// The name that stays in force, if the host has fallen back to a placeholder.
    pub fn lost_hostname(&self) -> Option<&Hostname> {
        if let HostnameState::Lost(host) = &self.hostname { Some(host) } else { None }
    }

    pub fn warnings(&self) -> &BTreeSet<NameWarning> {
        &self.warnings
    }

    /// Gives a new device what is remembered of it.
    pub fn recall(&mut self, device: &mut Device) {
        let id = device.identity.id;
        if self.read_only.remove(&id) {
            device.access = Access::ReadOnly;
        }
        device.writer.own_text = self.own_texts.remove(&id);
    }

    /// Keeps what will be of use if a device that has gone comes back.
    #[allow(dead_code)]
    pub fn remember(&mut self, device: &Device) {
        self.own_texts.remove(&device.identity.id);
    }

    pub fn memory(&self, devices: &Devices, context: &Context) -> Memory {
        let mut memory =
            Memory { host: self.hostname.host().cloned(), numbering: self.numbering.clone(), ..Memory::default() };
        for (&id, device) in devices {
            if device.is_read_only() {
                memory.read_only.insert(id);
            }
            if let (Some(text), false) = (&device.writer.own_text, context.settings.mend) {
                memory.own_texts.insert(id, text.clone());
            }
        }
        memory
    }

    /// Says whether the names must be planned again.
    pub fn hostname_read(&mut self, host: Option<Hostname>, context: &mut Context) -> bool {
        let before = std::mem::replace(&mut self.hostname, HostnameState::Placeholder);
        let is_change = host.is_some() && host.as_ref() != before.host() || matches!(before, HostnameState::Unread);
        self.hostname = match (before, host) {
            (HostnameState::Real(before), Some(host)) if before == host => HostnameState::Real(host),
            (_, Some(host)) => {
                context.log(None, None, LogMessage::Hostname(host.clone()));
                HostnameState::Real(host)
            }
            (HostnameState::Real(before), None) => {
                context.log(None, None, LogMessage::LostHostname(before.clone()));
                HostnameState::Lost(before)
            }
            (HostnameState::Lost(before), None) => HostnameState::Lost(before),
            (HostnameState::Unread | HostnameState::Placeholder, None) => HostnameState::Placeholder,
        };
        is_change
    }

    /// A hostname from a source that is no longer used, or now called a placeholder, is not kept.
    pub fn reconfigure(&mut self, before: &Settings, settings: &Settings) {
        if settings.host != before.host {
            self.hostname = HostnameState::Unread;
        } else if self.hostname.host().is_some_and(|host| Hostname::real(host.full(), &settings.placeholders).is_none())
        {
            self.hostname = HostnameState::Placeholder;
        }
    }

    pub fn plan(&mut self, devices: &mut Devices, context: &mut Context) {
        self.number(devices, context);
        let candidates = devices.values().map(|device| Candidate {
            identity: &device.identity,
            properties: device.properties.as_ref(),
            number: self.numbering.number_of(device.identity.id),
        });
        let plan = naming::plan(&context.settings.rules, self.hostname.host(), &candidates.collect::<Vec<_>>());
        let warnings = naming::warnings(&plan.wanted, plan.is_shortened);
        warnings
            .difference(&self.warnings)
            .for_each(|&warning| context.log(None, None, LogMessage::NameWarning(warning)));
        self.warnings = warnings;
        let awaits_host =
            matches!(self.hostname, HostnameState::Placeholder) && plan.wanted.contains(&Wanted::AwaitingHost);
        if awaits_host && !self.awaits_host {
            context.log(None, None, LogMessage::AwaitingHost);
        }
        self.awaits_host = awaits_host;
        for (device, wanted) in devices.values_mut().zip(plan.wanted) {
            // Its ports have not been watched meanwhile.
            if device.writer.wanted == Wanted::Excluded && wanted != Wanted::Excluded {
                device.recheck(context);
            }
            device.writer.want(wanted);
            if device.writer.has_other_write() {
                if let Some(message) = device.writer.review_other_write(context) {
                    context.log(Some(&device.identity.name), None, message);
                }
            }
        }
    }

    fn number(&mut self, devices: &Devices, context: &Context) {
        let rules = &context.settings.rules;
        let formats = rules.numbered_formats();
        if formats.is_empty() {
            return;
        }
        let claimants = devices.values().map(|device| {
            let (identity, properties) = (&device.identity, device.properties.as_ref());
            let needs_number =
                matches!(rules.choose(identity, properties), Choice::Format(format) if format.has_number());
            Claimant { identity, properties, text: device.has_text.then_some(&device.writer.text), needs_number }
        });
        self.numbering.update(claimants.collect(), &formats, self.hostname.host(), context.now);
    }
}
