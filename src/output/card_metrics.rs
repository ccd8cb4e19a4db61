//! The metrics of `status --verbose`.

use super::exposition::{family, label};
use crate::analysis::card::CardFacts;
use crate::analysis::link::LinkFacts;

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
        Some((vec![label("device", Some(&card.device))], f64::from(u8::from(card.pcie?.is_below_best()))))
    });
    family("card_info", "Always 1; the labels are the card's model and firmware.", cards.iter().map(card_info))
        + &family("link_info", "Always 1; the labels are the link's rate and what limits it.", links)
        + &family("pcie_below_best", "Whether the PCIe link is narrower or slower than the card's best.", pcie)
}
