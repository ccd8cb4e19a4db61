//! `status --verbose`: which cards these are, and why each link runs as fast as it does.

pub mod link;
pub mod model;
mod text;

use std::time::Duration;

use serde::Serialize;

use self::link::{Ends, Link};
use self::model::Model;
use crate::engine::Failure;
use crate::exit::Fatal;
use crate::ids::PortNumber;
use crate::linux::errand::Errand;
use crate::linux::registry::Registry;
use crate::linux::survey::{self, Device, Entrance};
use crate::linux::{firmware, queries};
use crate::report::Progress;

const READ_CARDS: Errand<'_> = Errand::to_cards("reading the cards");
const READ_LINKS: Errand<'_> = Errand::to_fabrics("asking the SA about the links", Duration::from_secs(10));

/// The strings are not escaped.
#[derive(Clone, Debug, Serialize)]
pub struct Card {
    pub device: String,
    pub pci_address: Option<String>,
    #[serde(flatten)]
    pub model: Model,
    /// Of the InfiniBand ports whose link is up.
    pub links: Vec<Link>,
    /// Why the card or its ports could not be read.
    pub error: Option<String>,
}

/// A port whose link is up.
struct Port<'a> {
    number: PortNumber,
    entrance: Result<Entrance<'a>, Failure>,
}

pub fn gather(mut progress: Progress) -> Result<Vec<Card>, Fatal> {
    let devices = survey::devices(&mut progress)?;
    let readings = READ_CARDS.run(&devices, &mut progress, read_card);
    let linked: Vec<Port<'_>> = devices.iter().flat_map(ports).collect();
    let mut ends = READ_LINKS.run(&linked, &mut progress, read_ends).into_iter();
    let card = |(device, reading): (&Device, Result<Reading, Failure>)| {
        let error = device.ports.as_ref().err().or(reading.as_ref().err()).map(Failure::to_string);
        let (model, rates) = reading.unwrap_or_default();
        let link = |(index, (port, ends)): (usize, (Port<'_>, _))| {
            Link::new(port.number, rates.get(index).map_or("", String::as_str), ends)
        };
        Card {
            device: device.identity.name.to_string_lossy().into_owned(),
            pci_address: device.identity.pci_address.clone(),
            model,
            links: ports(device).zip(&mut ends).enumerate().map(link).collect(),
            error,
        }
    };
    Ok(devices.iter().zip(readings).map(card).collect())
}

fn ports(device: &Device) -> impl Iterator<Item = Port<'_>> {
    let states = device.ports.iter().flatten();
    states.filter_map(|&(number, ref state)| {
        Some(Port { number, entrance: Entrance::of(&device.identity, number, state)? })
    })
}

/// With the kernel's `rate` for each of [`ports`].
type Reading = (Model, Vec<String>);

fn read_card(device: &Device, registry: &mut Registry) -> Result<Reading, Failure> {
    let card = registry.open(&device.identity)?;
    // The kernel gives an Omni-Path link the name of the nearest InfiniBand speed.
    let rate = |port: Port<'_>| card.port_attribute(port.number, "rate").ok().filter(|_| !card.device.is_omni_path);
    let rates = ports(device).map(|port| rate(port).unwrap_or_default()).collect();
    Ok((firmware::model(&card, device.ports.is_ok()), rates))
}

fn read_ends(port: &Port<'_>, registry: &mut Registry) -> Result<Ends, Failure> {
    let entrance = port.entrance.clone()?;
    entrance.enter(registry, |card, port| {
        if card.device.is_omni_path {
            return Err(Failure::System("Omni-Path has speeds of its own; see opainfo".to_owned()));
        }
        queries::ends(&mut port.sa()?, entrance.link.lid)
    })
}
