//! The facts about a card, for people.

use std::fmt::{self, Display};

use super::table::{hanging, place};
use crate::analysis::card::pcie::{Pcie, PcieLimit, PcieLink, PcieRate};
use crate::analysis::card::{CardFacts, Model};
use crate::analysis::link::{Best, Diagnosis, Limit, LinkFacts};
use crate::model::Printable;
use crate::wire::node_record::NodeKind;
use crate::wire::port_info_record::{Speed, Width};

impl Display for CardFacts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Model { model, pci_id, psid, .. } = &self.model;
        let slot = self.pci_address.as_ref().map(|address| format!(" at {address}")).unwrap_or_default();
        let mut lines = vec![
            line("model", known(model.as_ref())),
            line("PCI id", known(pci_id.as_ref()) + &slot),
            line("PSID", known(psid.as_ref())),
            line("firmware", firmware(&self.model)),
        ];
        if let Some(pcie) = &self.pcie {
            let narrowest = (!pcie.narrowest.is_degraded()).then(|| narrowest_pcie_link(pcie));
            lines.extend(narrowest.into_iter().chain(degraded_pcie_links(pcie)).map(|words| line("PCIe", words)));
        }
        lines.extend(self.error.iter().map(|error| line("error", error.clone())));
        lines.extend(self.links.iter().flat_map(link));
        writeln!(f, "{}", Printable(&self.device))?;
        lines.iter().try_for_each(|[label, text]| hanging(f, &format!("  {label:8}  "), &" ".repeat(14), text))
    }
}

/// What keeps the card from its best, each with its place. A card that is slower than its switch, or faster than its
/// slot, is as it should be.
pub fn abnormalities(card: &CardFacts) -> Vec<(String, String)> {
    let mut of_card = Vec::from_iter(card.error.clone());
    if card.model.awaits_reset == Some(true) {
        of_card.push(format!("firmware {}", firmware(&card.model)));
    }
    if let Some(pcie) = &card.pcie {
        let unexplained = (pcie.limit == PcieLimit::Unknown).then(|| narrowest_pcie_link(pcie));
        of_card.extend(degraded_pcie_links(pcie).chain(unexplained).map(|words| format!("PCIe {words}")));
    }
    let mut found: Vec<_> = of_card.into_iter().map(|words| (place(&card.device, None), words)).collect();
    for link in &card.links {
        let is_abnormal = |limit| matches!(limit, Limit::Link | Limit::Configuration | Limit::Peer);
        let width = limit("width", &link.width, far_end(link)).filter(|_| is_abnormal(link.width.limit));
        let speed = limit("speed", &link.speed, far_end(link)).filter(|_| is_abnormal(link.speed.limit));
        for words in width.into_iter().chain(speed) {
            let active = rate(link.width.active, link.speed.active);
            found.push((place(&card.device, Some(link.port)), format!("{active}; {words}")));
        }
    }
    found
}

fn line(label: &str, text: String) -> [String; 2] {
    [label.to_owned(), text]
}

impl Display for PcieRate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "x{} at {} GT/s", self.width, self.speed)
    }
}

fn pcie_link(link: &PcieLink) -> String {
    match &link.bridge {
        Some(bridge) => format!("{} between {} and {bridge}", link.active, link.device),
        None => link.active.to_string(),
    }
}

/// For one that is not degraded.
fn narrowest_pcie_link(pcie: &Pcie) -> String {
    if !pcie.is_below_best() {
        return format!("{}, the card's best", pcie.best());
    }
    let cause = match pcie.narrowest.possible {
        None => ": check the slot",
        Some(_) if pcie.path.first() == Some(&pcie.narrowest) => ": limited by the slot, which is no fault",
        Some(_) => ": limited by the slot or a PCIe switch, which is no fault",
    };
    format!("{}, below the card's {}{cause}", pcie_link(&pcie.narrowest), pcie.best())
}

fn degraded_pcie_links(pcie: &Pcie) -> impl Iterator<Item = String> {
    pcie.path.iter().filter(|link| link.is_degraded()).map(|link| {
        let (active, possible) = (pcie_link(link), known(link.possible));
        format!("{active} trained low: both ends can do {possible}, so reseat the card or riser, and check the BIOS")
    })
}

fn far_end(link: &LinkFacts) -> &'static str {
    if link.peer.as_ref().is_some_and(|peer| peer.kind == NodeKind::Switch) { "the switch" } else { "the other card" }
}

fn known(value: Option<impl Display>) -> String {
    value.map_or("unknown".to_owned(), |value| value.to_string())
}

fn firmware(model: &Model) -> String {
    let running = known(model.firmware.as_ref());
    match (model.awaits_reset, &model.stored_firmware) {
        (Some(true), Some(stored)) => format!("{running} is running; {stored} is flashed, and waits for a reset"),
        (Some(false), _) => format!("{running} is running, and is what is flashed"),
        _ if model.firmware.is_some() => format!("{running} is running; what is flashed is unknown"),
        _ => running,
    }
}

fn link(link: &LinkFacts) -> Vec<[String; 2]> {
    let label = format!("port {}", link.port);
    let active = rate(link.width.active, link.speed.active);
    let Some(peer) = &link.peer else {
        let cause = known(link.error.as_ref());
        return vec![line(&label, active), line("", format!("the peer and the limit are unknown: {cause}"))];
    };
    let far = far_end(link);
    let abilities =
        [ability("this card", link.width.card, link.speed.card), ability(far, link.width.peer, link.speed.peer)];
    let limits: Vec<String> =
        limit("width", &link.width, far).into_iter().chain(limit("speed", &link.speed, far)).collect();
    let limits = if limits.is_empty() { vec!["both ends of the cable are at their best".to_owned()] } else { limits };
    let details = [abilities.join("; ")].into_iter().chain(limits).map(|text| line("", text));
    [line(&label, format!("{active} to {peer}"))].into_iter().chain(details).collect()
}

fn rate(width: Option<Width>, speed: Option<Speed>) -> String {
    match (width, speed) {
        (Some(width), Some(speed)) => format!("{width} {speed}"),
        _ => format!("{} width, {} speed", known(width), known(speed)),
    }
}

fn ability(end: &str, width: Best<Width>, speed: Best<Speed>) -> String {
    let (supported, enabled) = (rate(width.supported, speed.supported), rate(width.enabled, speed.enabled));
    if enabled == supported {
        format!("{end} supports {supported}")
    } else {
        format!("{end} supports {supported}, with {enabled} enabled")
    }
}

fn limit<T: Display + Copy>(aspect: &str, diagnosis: &Diagnosis<T>, far: &str) -> Option<String> {
    let possible = known(diagnosis.possible);
    let cause = match diagnosis.limit {
        Limit::None => return None,
        Limit::Link => {
            format!("both ends could go faster ({possible}): suspect the cable, port or firmware settings")
        }
        Limit::Configuration => format!("limited by configuration: both ends support {possible}"),
        Limit::Peer => format!("limited by {far}"),
        Limit::Card => "limited by this card".to_owned(),
        Limit::Unknown => "the limit is unknown, since the SA's records do not add up".to_owned(),
    };
    Some(format!("{aspect}: {cause}"))
}
