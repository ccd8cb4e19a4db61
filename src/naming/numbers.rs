//! The numbers of `%n`.
//!
//! While a host's cards are arriving, the numbering is open, and each device has the number that
//! openibd would give it. Once it has closed, a card keeps its number, since people find a card by
//! it. Only another program's write then changes one.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::claimant::{Claimant, Ranked, places};
use super::format::Format;
use super::hostname::Hostname;
use crate::model::{DeviceId, Guid, Moment, Text};

/// openibd counts so long after it has loaded the driver.
const QUIET: Duration = Duration::from_secs(20);
/// Firmware keeps a text over a warm boot. For so long after the host's start, a text may be from the last one.
const BOOT: Duration = Duration::from_secs(120);
const MOST_GONE: usize = 1024;

/// Why some card has got another number, with the name of the device that caused it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Renumbering {
    /// This and the next two count only while the numbering is open.
    Came(Text),
    Went(Text),
    Renamed(Text),
    /// It has been given the number that openibd counts for it.
    Openibd(Text),
    /// It keeps another program's name, which has a number in it.
    Kept(Text),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Holder {
    number: u32,
    name: Text,
    /// A physical card that comes back is known by this, and any other device by its parent.
    guid: Option<Guid>,
    parent: Text,
    /// Its number is that of a name which it keeps.
    is_pinned: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Numbering {
    present: BTreeMap<DeviceId, Holder>,
    /// The oldest first.
    gone: Vec<Holder>,
    /// `None` until there has been a device to number.
    closes_at: Option<Moment>,
    /// Until then, only Ethernet devices have come, and their driver may be far ahead of InfiniBand's.
    has_had_infiniband: bool,
}

impl Numbering {
    pub fn number_of(&self, device: DeviceId) -> Option<u32> {
        self.present.get(&device).map(|holder| holder.number)
    }

    /// `formats` are all those that have `%n`.
    pub fn update(
        &mut self,
        devices: Vec<Claimant<'_>>,
        formats: &[&Format],
        host: Option<&Hostname>,
        now: Moment,
    ) -> Option<Renumbering> {
        // openibd's numbers are worth keeping for a `%n` that comes later, once we have written over them.
        if formats.is_empty() && self.closes_at.is_none() && !devices.iter().any(Claimant::may_show_openibds_number) {
            return None;
        }
        let places = places(devices, formats, host);
        let numbered = places.iter().filter(|place| place.device.needs_number).map(|place| place.device.id());
        let before: Vec<(DeviceId, u32)> = numbered.filter_map(|id| Some((id, self.number_of(id)?))).collect();
        if self.closes_at.is_none() && !places.is_empty() {
            self.begin(&places, now);
        }
        self.stay_open_for_new_cards(&places, now);
        let renamed = self.follow(&places);
        let change = if self.is_open(now) { self.arrival_or_departure(&places).or(renamed) } else { None };
        if change.is_some() {
            self.count(&places, |numbering, place| place.kept().or(numbering.pinned(place)));
        }
        self.number_latecomers(&places);
        let openibd = self.follow_openibd(&places, now);
        let kept = self.make_room_for_kept_names(&places);
        let is_renumbered = before.into_iter().any(|(id, number)| self.number_of(id) != Some(number));
        change.or(openibd).or(kept).filter(|_| is_renumbered)
    }

    fn is_open(&self, now: Moment) -> bool {
        self.closes_at.is_some_and(|at| now < at)
    }

    fn close(&mut self) {
        (self.closes_at, self.has_had_infiniband) = (Some(Moment::BOOT), true);
    }

    /// With nothing remembered, the cards' texts tell their numbers, unless they may be an earlier boot's.
    fn begin(&mut self, places: &[Ranked<'_>], now: Moment) {
        let shown: Vec<u32> = places.iter().filter_map(|place| place.shown).collect();
        let is_booting = now < Moment::BOOT + BOOT;
        // openibd has counted these, and any other device has come since.
        let is_whole_count = shown.iter().copied().eq(1..=shown.len() as u32);
        self.closes_at = Some(now + QUIET);
        self.count(places, |_, place| if is_booting && !is_whole_count { place.kept() } else { place.shown });
        if !is_booting && !shown.is_empty() {
            self.close();
            for place in places {
                let number = self.number_of(place.device.id());
                // It is a latecomer, or its text will tell once it can be read.
                if number != place.shown && number != Some(place.rank) || place.device.text.is_none() {
                    self.present.remove(&place.device.id());
                }
            }
        }
    }

    /// Virtual functions do not count, since they may keep coming for as long as the host runs.
    fn stay_open_for_new_cards(&mut self, places: &[Ranked<'_>], now: Moment) {
        let has_infiniband = places.iter().filter_map(|place| place.device.properties).any(|it| !it.is_ethernet());
        let known: BTreeSet<Guid> = self.holders().filter_map(|holder| holder.guid).collect();
        let has_new_card = places.iter().filter_map(|place| place.device.lasting_guid()).any(|it| !known.contains(&it));
        if has_infiniband && !self.has_had_infiniband || has_new_card && self.is_open(now) {
            self.closes_at = Some(now + QUIET);
        }
        self.has_had_infiniband |= has_infiniband;
    }

    /// Takes in the devices that have gone, been identified or been renamed, and tells of one of the last.
    fn follow(&mut self, places: &[Ranked<'_>]) -> Option<Renumbering> {
        let (mut before, mut renamed) = (std::mem::take(&mut self.present), None);
        for Ranked { device, .. } in places {
            let Some(holder) = before.remove(&device.id()) else { continue };
            let name = device.identity.name.clone();
            if name != holder.name {
                renamed = Some(Renumbering::Renamed(name.clone()));
            }
            self.present.insert(device.id(), Holder { name, guid: device.lasting_guid().or(holder.guid), ..holder });
        }
        self.gone.extend(before.into_values());
        self.gone.drain(..self.gone.len().saturating_sub(MOST_GONE));
        renamed
    }

    /// What calls for a new count. A physical card that has gone is most likely being reset, so its place waits for it.
    fn arrival_or_departure(&mut self, places: &[Ranked<'_>]) -> Option<Renumbering> {
        for place in places {
            let name = &place.device.identity.name;
            if self.number_of(place.device.id()).is_none() && !self.welcome_back(place, |gone| gone.name == *name) {
                return Some(Renumbering::Came(name.clone()));
            }
        }
        let is_card_away = self.gone.iter().any(|gone| gone.guid.is_some());
        self.gone.first().filter(|_| !is_card_away).map(|gone| Renumbering::Went(gone.name.clone()))
    }

    /// Numbers the devices that are there as openibd does, around those for which `fixed` gives a number.
    fn count(&mut self, places: &[Ranked<'_>], fixed: impl Fn(&Numbering, &Ranked<'_>) -> Option<u32>) {
        let mut numbers: Vec<Option<u32>> = vec![None; places.len()];
        let mut taken = BTreeSet::new();
        for (number, place) in numbers.iter_mut().zip(places) {
            *number = fixed(self, place).filter(|&fixed| taken.insert(fixed));
        }
        for (number, place) in numbers.iter_mut().zip(places) {
            *number = number.or_else(|| taken.insert(place.rank).then_some(place.rank));
        }
        let mut free = (1..).filter(|number| !taken.contains(number));
        for (number, place) in numbers.into_iter().zip(places) {
            number.or_else(|| free.next()).into_iter().for_each(|number| self.give(place, number));
        }
        self.gone.clear();
    }

    /// A card that is back has its old number. A new one has the one that it shows if that is free, or else one
    /// above all others, since a gap may be the number of a card that went before we started.
    fn number_latecomers(&mut self, places: &[Ranked<'_>]) {
        let mut waiting: Vec<&Ranked<'_>> = places.iter().filter(|place| self.is_latecomer(place)).collect();
        waiting.retain(|place| {
            let (guid, parent) = (place.device.lasting_guid(), &place.device.identity.parent);
            let is_back = self.welcome_back(place, |gone| guid.is_some() && gone.guid == guid)
                || self.welcome_back(place, |gone| gone.guid.is_none() && gone.parent == *parent);
            !is_back
        });
        let mut taken: BTreeSet<u32> = self.holders().map(|holder| holder.number).collect();
        waiting.sort_by_key(|place| place.shown.is_none_or(|shown| taken.contains(&shown)));
        for place in waiting {
            let above_all = taken.last().map_or(1, |highest| highest + 1);
            let number = place.shown.filter(|shown| !taken.contains(shown)).unwrap_or(above_all);
            taken.insert(number);
            self.give(place, number);
        }
    }

    fn is_latecomer(&self, place: &Ranked<'_>) -> bool {
        let device = &place.device;
        let is_known = device.properties.is_some() && device.text.is_some();
        is_known && (device.needs_number || place.kept().is_some()) && self.number_of(device.id()).is_none()
    }

    /// openibd writes each card's rank, one card after the other. At its first write that differs from ours we count
    /// as it does, so that we never write against it. If no daemon saw it at work, all the cards show their ranks.
    fn follow_openibd(&mut self, places: &[Ranked<'_>], now: Moment) -> Option<Renumbering> {
        let is_written = |place: &Ranked<'_>| place.device.was_written && place.shows_rank();
        if self.is_open(now) && places.iter().any(is_written) {
            self.close();
        }
        let is_numbered =
            |place: &&Ranked<'_>| place.shown.is_some() || place.device.needs_number && place.device.text.is_some();
        let all_show_ranks = places.iter().filter(is_numbered).all(Ranked::shows_rank);
        // A name that stays moves no more cards than it must.
        let differs = |place: &Ranked<'_>| {
            place.kept().is_none() && self.number_of(place.device.id()).is_some_and(|number| number != place.rank)
        };
        let witness = places.iter().find(|place| {
            differs(place)
                && (is_written(place) || all_show_ranks && place.shows_rank() && place.device.was_written_unseen)
        })?;
        self.count(places, |_, _| None);
        Some(Renumbering::Openibd(witness.device.identity.name.clone()))
    }

    /// A card that keeps a name trades numbers with the holder of the one in it. But a card that only arrives with
    /// such a name takes it from no card that carries it.
    fn make_room_for_kept_names(&mut self, places: &[Ranked<'_>]) -> Option<Renumbering> {
        let mut cause = None;
        for place in places {
            let id = place.device.id();
            let (Some(kept), Some(held)) = (place.kept(), self.number_of(id)) else { continue };
            let carries_it = |other: &Ranked<'_>| {
                other.shows_whole_name && other.shown == Some(kept) && self.number_of(other.device.id()) == Some(kept)
            };
            if kept == held {
                self.give(place, kept);
            } else if place.device.was_written || !places.iter().any(carries_it) {
                let holders = self.present.values_mut().chain(&mut self.gone);
                holders.filter(|holder| holder.number == kept).for_each(|holder| holder.number = held);
                self.give(place, kept);
                cause = Some(Renumbering::Kept(place.device.identity.name.clone()));
            }
        }
        cause
    }

    /// Once a kept name is the wanted one too, only this tells that it is not ours to change.
    fn pinned(&self, place: &Ranked<'_>) -> Option<u32> {
        let holder = self.present.get(&place.device.id())?;
        place.shown.filter(|&shown| holder.is_pinned && holder.number == shown)
    }

    fn holders(&self) -> impl Iterator<Item = &Holder> {
        self.present.values().chain(&self.gone)
    }

    /// Gives the device the number of the last to go that `was_it`, and says whether there is one.
    fn welcome_back(&mut self, place: &Ranked<'_>, was_it: impl Fn(&Holder) -> bool) -> bool {
        let Some(index) = self.gone.iter().rposition(was_it) else { return false };
        let number = self.gone.remove(index).number;
        self.give(place, number);
        true
    }

    fn give(&mut self, place: &Ranked<'_>, number: u32) {
        let (device, identity) = (&place.device, place.device.identity);
        let guid = device.lasting_guid().or(self.present.get(&device.id()).and_then(|holder| holder.guid));
        let is_pinned = place.kept().or(self.pinned(place)) == Some(number);
        let holder = Holder { number, name: identity.name.clone(), guid, parent: identity.parent.clone(), is_pinned };
        self.present.insert(device.id(), holder);
    }
}
