//! The metrics of a card's hardware.

use super::exposition::{family, label};
use crate::analysis::card::CardFacts;
use crate::analysis::card::pcie::{Pcie, PcieLimit};
use crate::analysis::link::LinkFacts;

/// For every scrape, since it needs neither firmware nor an SA. Each path comes with its device's name.
pub fn pcie_metrics(paths: &[(String, Pcie)]) -> String {
    let degraded = paths.iter().map(|(device, pcie)| {
        (vec![label("device", Some(device))], f64::from(u8::from(pcie.limit == PcieLimit::Link)))
    });
    family("pcie_degraded", "Whether a PCIe link above the card trained below what both its ends can do.", degraded)
}

/// Those of `status --verbose`.
pub(super) fn card_metrics(cards: &[CardFacts]) -> String {
    let card_info = |CardFacts { device, model, .. }: &CardFacts| {
        let labels = vec![
            label("device", Some(device)),
            label("model", model.model.as_ref()),
            label("psid", model.psid.as_ref()),
            label("firmware", model.firmware.as_ref()),
            label("stored_firmware", model.stored_firmware.as_ref()),
        ];
        (labels, 1.0)
    };
    let link_info = |card: &CardFacts, link: &LinkFacts| {
        let labels = vec![
            label("device", Some(&card.device)),
            label("port", Some(link.port)),
            label("width", link.width.active),
            label("speed", link.speed.active),
            label("width_limit", Some(link.width.limit)),
            label("speed_limit", Some(link.speed.limit)),
        ];
        (labels, 1.0)
    };
    let links = cards.iter().flat_map(|card| card.links.iter().map(move |link| link_info(card, link)));
    let pcie = cards.iter().filter_map(|card| {
        Some((vec![label("device", Some(&card.device))], f64::from(u8::from(card.pcie.as_ref()?.is_below_best()))))
    });
    family("card_info", "Always 1; the labels are the card's model and firmware.", cards.iter().map(card_info))
        + &family("link_info", "Always 1; the labels are the link's rate and what limits it.", links)
        + &family("pcie_below_best", "Whether the PCIe link is narrower or slower than the card's best.", pcie)
}
