//! The PCI Express links between a card and the processor, and whether each runs as fast as its two ends allow.

use serde::{Deserialize, Serialize};

/// Red Hat's and VMware's bridges are a virtual machine's, and their figures are made up.
const HYPERVISOR_VENDORS: [&str; 2] = ["0x1b36", "0x15ad"];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PcieRate {
    /// In GT/s.
    pub speed: f32,
    /// In lanes.
    pub width: u8,
}

impl PcieRate {
    fn read(read: impl Fn(&str) -> Option<String>, kind: &str) -> Option<PcieRate> {
        // As in `16.0 GT/s PCIe`, `8 GT/s` or `Unknown`.
        let speed = read(&format!("{kind}_link_speed"))?.split_once(" GT/s")?.0.parse::<f32>().ok()?;
        let width = read(&format!("{kind}_link_width"))?.parse().ok()?;
        (speed.is_normal() && (1..=32).contains(&width)).then_some(PcieRate { speed, width })
    }

    /// In Gbit/s. The first two generations spend a fifth of each lane on their encoding.
    fn bandwidth(self) -> f32 {
        self.speed * f32::from(self.width) * if self.speed < 8.0 { 0.8 } else { 1.0 }
    }

    fn is_below_in_speed_or_width(self, other: PcieRate) -> bool {
        self.speed < other.speed || self.width < other.width
    }
}

/// A function or a bridge, each of which is one end of one link.
pub struct PcieEnd {
    address: String,
    active: Option<PcieRate>,
    best: Option<PcieRate>,
    is_emulated: bool,
}

impl PcieEnd {
    /// From its files in sysfs.
    pub fn new(address: String, read: impl Fn(&str) -> Option<String>) -> PcieEnd {
        let is_emulated = read("vendor").is_some_and(|vendor| HYPERVISOR_VENDORS.contains(&vendor.as_str()));
        PcieEnd { address, active: PcieRate::read(&read, "current"), best: PcieRate::read(&read, "max"), is_emulated }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PcieLink {
    /// The address of the end that is nearer the card.
    pub device: String,
    /// That of the other end.
    pub bridge: Option<String>,
    pub active: PcieRate,
    /// The best that both ends support.
    pub possible: Option<PcieRate>,
}

impl PcieLink {
    fn new(device: &PcieEnd, bridge: Option<&PcieEnd>) -> Option<PcieLink> {
        let active = device.active?;
        // A bridge that contradicts the link says nothing of what it could do.
        let bridge_best = bridge.filter(|bridge| bridge.active == Some(active)).and_then(|bridge| bridge.best);
        let shared =
            |(a, b): (PcieRate, PcieRate)| PcieRate { speed: a.speed.min(b.speed), width: a.width.min(b.width) };
        Some(PcieLink {
            device: device.address.clone(),
            bridge: bridge.map(|bridge| bridge.address.clone()),
            active,
            possible: device.best.zip(bridge_best).map(shared).filter(|best| !best.is_below_in_speed_or_width(active)),
        })
    }

    /// Whether it trained below what both its ends can do.
    pub fn is_degraded(&self) -> bool {
        self.possible.is_some_and(|possible| self.active.is_below_in_speed_or_width(possible))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PcieLimit {
    /// The whole path carries the card's best.
    None,
    /// The narrowest link is below that, and can do no more.
    Slot,
    /// Some link is degraded.
    Link,
    /// The narrowest link is below the card's best, and its other end is not known.
    Unknown,
}

/// The path from a card to its root port.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pcie {
    /// These four are of the card's own link.
    pub speed: f32,
    pub width: u8,
    pub best_speed: f32,
    pub best_width: u8,
    pub limit: PcieLimit,
    /// Of equally narrow ones, the nearest to the card.
    pub narrowest: PcieLink,
    /// The card's own first.
    pub path: Vec<PcieLink>,
}

impl Pcie {
    /// `bridges` are those above the card, nearest first. `None` where the card tells nothing, as a virtual function does.
    pub fn new(card: PcieEnd, bridges: impl IntoIterator<Item = PcieEnd>) -> Option<Pcie> {
        let (active, best) = (card.active?, card.best?);
        let mut ends: Vec<PcieEnd> = [card].into_iter().chain(bridges).collect();
        if ends.iter().skip(1).any(|bridge| bridge.is_emulated) {
            ends.truncate(1);
        }
        // A switch is two bridges, with no link between them. So the ends come in pairs.
        let path: Vec<_> = ends.chunks(2).filter_map(|pair| PcieLink::new(pair.first()?, pair.get(1))).collect();
        let narrowest = path.iter().min_by(|a, b| a.active.bandwidth().total_cmp(&b.active.bandwidth()))?.clone();
        let limit = if path.iter().any(PcieLink::is_degraded) {
            PcieLimit::Link
        } else if narrowest.active.bandwidth() >= best.bandwidth() {
            PcieLimit::None
        } else if narrowest.possible.is_some() {
            PcieLimit::Slot
        } else {
            PcieLimit::Unknown
        };
        let (speed, width) = (active.speed, active.width);
        Some(Pcie { speed, width, best_speed: best.speed, best_width: best.width, limit, narrowest, path })
    }

    pub fn best(&self) -> PcieRate {
        PcieRate { speed: self.best_speed, width: self.best_width }
    }

    /// Whether the path carries less than the card could, for whatever reason.
    pub fn is_below_best(&self) -> bool {
        self.narrowest.active.bandwidth() < self.best().bandwidth()
    }
}
