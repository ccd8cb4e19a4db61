//! The numbers of `%n`.
//!
//! While a host's cards are still arriving, they get openibd's numbers: from 1, in the order of a
//! shell's glob, so that mlx5_10 comes before mlx5_2. From then on a card keeps its number, since
//! people find a card by it. Where nothing else remembers a number, the card's own text does.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::fit::{Draft, Fields};
use super::format::Format;
use super::hostname::Hostname;
use super::rules::{Choice, Rules};
use crate::model::{DeviceId, Guid, Identity, Moment, Properties, Text};

/// For so long after the host's start, cards may still be arriving.
const BOOT: Duration = Duration::from_secs(120);
/// A driver that loads later has brought all its cards once it has been quiet for so long.
const QUIET: Duration = Duration::from_secs(15);
const MOST_GONE: usize = 1024;
/// A larger number in a card's text is somebody else's.
const HIGHEST_SHOWN: u32 = 9999;

pub struct Claimant<'a> {
    pub identity: &'a Identity,
    pub properties: Option<&'a Properties>,
    /// `None` if it cannot be read.
    pub text: Option<&'a Text>,
    /// Whether its format has `%n`. Other devices only take a place in openibd's order.
    pub needs_number: bool,
}

impl<'a> Claimant<'a> {
    pub fn new(
        rules: &Rules,
        identity: &'a Identity,
        properties: Option<&'a Properties>,
        text: Option<&'a Text>,
    ) -> Claimant<'a> {
        let needs_number = matches!(rules.choose(identity, properties), Choice::Format(format) if format.has_number());
        Claimant { identity, properties, text, needs_number }
    }
}

/// Why some card has got another number, with the name of the device that caused it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Renumbering {
    /// This and the next two count only while the host's cards are still arriving.
    Came(Text),
    Went(Text),
    Renamed(Text),
    /// It has been given the number that openibd counts for it.
    Openibd(Text),
    /// It keeps another program's name, which has a number in it.
    Kept(Text),
}

/// What tells a card that is back from a new one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Key {
    Guid(Guid),
    /// A virtual function gets a new GUID with each tenant.
    Parent(Text),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Holder {
    name: Text,
    /// `None` until the device has been identified.
    key: Option<Key>,
    number: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Numbering {
    present: BTreeMap<DeviceId, Holder>,
    /// The oldest first.
    gone: Vec<Holder>,
    /// When a host that had no numbers got its first, and its latest.
    first_numbering: Option<(Moment, Moment)>,
    /// A daemon has run since the host's start, so the cards' texts are not from an earlier boot.
    pub is_restart: bool,
}

impl Numbering {
    pub fn number_of(&self, device: DeviceId) -> Option<u32> {
        self.present.get(&device).map(|holder| holder.number)
    }

    /// `formats` are all those that have `%n`.
    pub fn update(
        &mut self,
        mut devices: Vec<Claimant<'_>>,
        formats: &[&Format],
        host: Option<&Hostname>,
        now: Moment,
    ) {
        devices.sort_unstable_by_key(|device| &device.identity.name);
        self.follow(&devices);
        if self.is_restart || now >= Moment::BOOT + BOOT {
            self.adopt_shown_numbers(&devices, formats, host);
        }
        let newcomers: Vec<&Claimant<'_>> = devices.iter().filter(|device| self.is_newcomer(device)).collect();
        if !newcomers.is_empty() {
            if self.present.is_empty() && self.gone.is_empty() {
                self.first_numbering = Some((now, now));
            } else if self.is_settling(now) {
                self.first_numbering = self.first_numbering.map(|(began, _)| (began, now));
            }
        }
        if self.is_settling(now) {
            return self.count_as_openibd(&devices, !newcomers.is_empty());
        }
        // Above all others, since a gap is the number of a card that went before we started.
        let highest = self.holders().map(|holder| holder.number).max().unwrap_or(0);
        for (device, number) in newcomers.into_iter().zip(highest + 1..) {
            self.give(device, number);
        }
    }

    fn is_settling(&self, now: Moment) -> bool {
        now < Moment::BOOT + BOOT
            || self.first_numbering.is_some_and(|(began, latest)| now < (began + BOOT).min(latest + QUIET))
    }

    fn is_newcomer(&self, device: &Claimant<'_>) -> bool {
        let is_known = device.properties.is_some() && device.text.is_some();
        device.needs_number && is_known && self.number_of(device.identity.id).is_none()
    }

    fn holders(&self) -> impl Iterator<Item = &Holder> {
        self.present.values().chain(&self.gone)
    }

    fn give(&mut self, device: &Claimant<'_>, number: u32) {
        self.present
            .insert(device.identity.id, Holder { name: device.identity.name.clone(), key: key(device), number });
    }

    /// Takes in the cards that have gone, been renamed, or come back.
    fn follow(&mut self, devices: &[Claimant<'_>]) {
        let mut before = std::mem::take(&mut self.present);
        for device in devices {
            if let Some(holder) = before.remove(&device.identity.id) {
                let holder = Holder { name: device.identity.name.clone(), key: key(device).or(holder.key), ..holder };
                self.present.insert(device.identity.id, holder);
            }
        }
        self.gone.extend(before.into_values());
        for device in devices {
            if !self.is_newcomer(device) {
                continue;
            }
            let key = key(device);
            if let Some(index) = self.gone.iter().position(|holder| holder.key == key) {
                let number = self.gone.remove(index).number;
                self.give(device, number);
            }
        }
        self.gone.drain(..self.gone.len().saturating_sub(MOST_GONE));
    }

    fn adopt_shown_numbers(&mut self, devices: &[Claimant<'_>], formats: &[&Format], host: Option<&Hostname>) {
        let mut taken: HashSet<u32> = self.holders().map(|holder| holder.number).collect();
        for device in devices {
            let (Some(text), None) = (device.text, self.number_of(device.identity.id)) else { continue };
            let guid = device.properties.map(|properties| properties.guid);
            let fields = Fields { host, device: device.identity, guid, number: None };
            let shown = formats.iter().find_map(|format| Draft::number_in(text, format, &fields));
            if let Some(number @ 1..=HIGHEST_SHOWN) = shown {
                if taken.insert(number) {
                    self.give(device, number);
                }
            }
        }
    }

    /// A card that has gone keeps its place, and so does a gap, until the numbers must change anyway.
    /// `devices` are in the order of their names.
    fn count_as_openibd(&mut self, devices: &[Claimant<'_>], has_newcomers: bool) {
        if has_newcomers {
            // Its name, and so its place, has passed to another card.
            self.gone
                .retain(|holder| devices.binary_search_by(|device| device.identity.name.cmp(&holder.name)).is_err());
        }
        let names = devices.iter().map(|device| &device.identity.name).chain(self.gone.iter().map(|gone| &gone.name));
        let mut names: Vec<Text> = names.cloned().collect();
        names.sort_unstable();
        names.dedup();
        let rank = |name: &Text| names.binary_search(name).map_or(0, |index| index as u32 + 1);
        let in_order: Vec<&Holder> =
            devices.iter().filter_map(|device| self.present.get(&device.identity.id)).collect();
        let fit_the_order = in_order.is_sorted_by_key(|holder| holder.number)
            && in_order.iter().all(|holder| holder.number >= rank(&holder.name));
        if fit_the_order && !has_newcomers {
            return;
        }
        for holder in self.present.values_mut().chain(&mut self.gone) {
            holder.number = rank(&holder.name);
        }
        for device in devices {
            // Even one that cannot be read yet, whose place would be a gap that it could never fill.
            if self.number_of(device.identity.id).is_none() {
                self.give(device, rank(&device.identity.name));
            }
        }
    }
}

fn key(device: &Claimant<'_>) -> Option<Key> {
    let properties = device.properties?;
    Some(if properties.is_virtual { Key::Parent(device.identity.parent.clone()) } else { Key::Guid(properties.guid) })
}
