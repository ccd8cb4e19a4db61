//! Which name each of a host's devices should have: the hostname, the numbers of `%n`, and what is remembered of both.

mod own_texts;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use self::own_texts::OwnTexts;
use super::context::Context;
use super::device::Device;
use super::log::LogMessage;
use crate::config::Settings;
use crate::model::{DeviceId, Text};
use crate::naming::{self, Candidate, Claimant, Hostname, NameWarning, Numbering, Renumbering, Wanted};

/// A script that numbers the cards in its own way has reached the others by then.
const SCRIPT_TIME: Duration = Duration::from_secs(2);

/// Boxed, since a map that grows at one end leaves half of its slots empty.
pub(super) type Devices = BTreeMap<DeviceId, Box<Device>>;

/// What an engine has learnt that a fresh look at the host would not show.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Memory {
    /// The last real hostname.
    pub host: Option<Hostname>,
    pub read_only: BTreeSet<DeviceId>,
    /// The names that we have given, which are ours to replace even if `mend` is off by then.
    pub own_texts: OwnTexts,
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
    own_texts: OwnTexts,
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
            device.set_read_only();
        }
        device.writer.own_texts = self.own_texts.take(&device.identity, &device.writer.text);
    }

    /// Keeps what will be of use if a device that has gone comes back.
    pub fn remember(&mut self, device: &Device) {
        self.own_texts.add(&device.identity, device.writer.texts_to_remember());
    }

    pub fn memory(&self, devices: &Devices) -> Memory {
        let mut memory = Memory {
            host: self.hostname.host().cloned(),
            read_only: BTreeSet::new(),
            own_texts: self.own_texts.clone(),
            numbering: self.numbering.clone(),
        };
        for (&id, device) in devices {
            if device.is_read_only() {
                memory.read_only.insert(id);
            }
            memory.own_texts.add(&device.identity, device.writer.texts_to_remember());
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
        let candidates: Vec<Candidate<'_>> = candidates.collect();
        let plan = naming::plan(&context.settings.rules, self.hostname.host(), &candidates);
        let on_fabric = candidates.iter().zip(&plan.wanted).filter(|(device, _)| device.is_on_fabric());
        let given: BTreeSet<Text> = on_fabric.filter_map(|(_, wanted)| wanted.text()).collect();
        for &warning in plan.warnings.difference(&self.warnings) {
            context.log(None, None, LogMessage::NameWarning(warning));
        }
        self.warnings = plan.warnings;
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
            // Whoever wrote it, a name that we give to another card cannot stay on this one.
            if given.contains(&device.writer.text) {
                device.writer.claim_text();
            }
            device.writer.want(wanted);
            if let Some(message) = device.writer.review_other_write(context) {
                context.log(Some(&device.identity.name), None, message);
            }
        }
    }

    fn number(&mut self, devices: &mut Devices, context: &mut Context) {
        // It takes the hostname to tell which number a text shows.
        if matches!(self.hostname, HostnameState::Unread) {
            return;
        }
        let rules = &context.settings.rules;
        let claimants = devices.values().map(|device| {
            let text = device.text();
            let claimant = Claimant::new(rules, &device.identity, device.properties.as_ref(), text);
            Claimant {
                keeps_text: claimant.keeps_text || device.writer.keeps_text(context),
                was_written: device.writer.was_just_written(),
                was_written_unseen: device.writer.was_written_unseen(),
                ..claimant
            }
        });
        let formats = rules.numbered_formats();
        let Some(cause) = self.numbering.update(claimants.collect(), &formats, self.hostname.host(), context.now)
        else {
            return;
        };
        if matches!(cause, Renumbering::Kept(_)) {
            devices.values_mut().for_each(|device| device.writer.pause_until(context.now + SCRIPT_TIME));
        }
        context.log(None, None, LogMessage::Renumbered(cause));
    }
}
