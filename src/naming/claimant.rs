//! What the numbering needs to know of each device, and what the devices' texts show.

use std::collections::BTreeMap;

use super::fit::{Draft, Fields};
use super::format::Format;
use super::hostname::Hostname;
use super::rules::{Choice, Rules};
use crate::model::{DeviceId, Guid, Identity, Properties, Text};

/// Its numbers count whatever our own format is.
const OPENIBD_FORMAT: &str = "%h HCA-%n";
/// A larger number in a card's text is somebody else's.
const HIGHEST_SHOWN: u32 = 9999;

pub struct Claimant<'a> {
    pub identity: &'a Identity,
    pub properties: Option<&'a Properties>,
    /// `None` if it cannot be read.
    pub text: Option<&'a Text>,
    /// Whether its format has `%n`. Other devices only take a place in openibd's order.
    pub needs_number: bool,
    /// The settings do not let us replace its text.
    pub keeps_text: bool,
    /// Another program has written it since the last look.
    pub was_written: bool,
    /// It was left with a name of ours, and has been found with another text.
    pub was_written_unseen: bool,
}

impl<'a> Claimant<'a> {
    pub fn new(
        rules: &Rules,
        identity: &'a Identity,
        properties: Option<&'a Properties>,
        text: Option<&'a Text>,
    ) -> Claimant<'a> {
        let choice = rules.choose(identity, properties);
        let needs_number = matches!(choice, Choice::Format(format) if format.has_number());
        let keeps_text = choice == Choice::Excluded;
        Claimant { identity, properties, text, needs_number, keeps_text, was_written: false, was_written_unseen: false }
    }

    pub(super) fn may_show_openibds_number(&self) -> bool {
        self.text.is_some_and(|text| text.to_string_lossy().contains(" HCA-"))
    }

    pub(super) fn id(&self) -> DeviceId {
        self.identity.id
    }

    /// Only of a physical card. A virtual function gets a new one with each tenant, and an SMI sub-device has its card's.
    pub(super) fn lasting_guid(&self) -> Option<Guid> {
        let physical = self.properties.filter(|properties| !properties.is_virtual && !properties.is_sub_device);
        physical.map(|properties| properties.guid)
    }
}

/// A device at its place in openibd's order.
pub(super) struct Ranked<'a> {
    pub device: Claimant<'a>,
    /// The number that openibd would give it now.
    pub rank: u32,
    /// The number in its text.
    pub shown: Option<u32>,
    /// Its text is the very name that goes with that number, so any other card with the number would get it too.
    pub shows_whole_name: bool,
}

impl Ranked<'_> {
    pub fn shows_rank(&self) -> bool {
        self.shown == Some(self.rank)
    }

    /// The number of a name that stays on the card.
    pub fn kept(&self) -> Option<u32> {
        self.shown.filter(|_| self.device.keeps_text && self.shows_whole_name)
    }
}

/// openibd counts every device from 1, in the order of a shell's glob, so that mlx5_10 comes before mlx5_2.
pub(super) fn places<'a>(
    mut devices: Vec<Claimant<'a>>,
    formats: &[&Format],
    host: Option<&Hostname>,
) -> Vec<Ranked<'a>> {
    hide_texts_of_sub_devices(&mut devices);
    devices.sort_by_key(|device| &device.identity.name);
    let openibd = Format::lenient(OPENIBD_FORMAT).0;
    let place = |(device, rank): (Claimant<'a>, u32)| {
        let guid = device.properties.map(|properties| properties.guid);
        let fields = Fields { host, device: device.identity, guid, number: None };
        let shown = device.text.and_then(|text| {
            formats.iter().chain([&&openibd]).find_map(|format| Draft::number_in(text, format, &fields))
        });
        let shown = shown.filter(|number| (1..=HIGHEST_SHOWN).contains(number));
        let shows_whole_name = shown.is_some()
            && formats.iter().any(|format| {
                let draft = Draft::new(format, &Fields { number: shown, ..fields });
                draft.is_ok_and(|draft| device.text == Some(&Text::new(draft.finish())))
            });
        Ranked { device, rank, shown, shows_whole_name }
    };
    devices.into_iter().zip(1..).map(place).collect()
}

/// An SMI sub-device shows a copy of its card's text. Until it is identified, it is known by having come after the card.
fn hide_texts_of_sub_devices(devices: &mut [Claimant<'_>]) {
    devices.sort_by_key(Claimant::id);
    let mut oldest = BTreeMap::new();
    for device in devices {
        let has_elder = *oldest.entry(&device.identity.parent).or_insert(device.id()) != device.id();
        if device.properties.map_or(has_elder, |properties| properties.is_sub_device) {
            device.text = None;
        }
    }
}
