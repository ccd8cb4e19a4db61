//! What can be wrong with an adapter's name, going by the name alone.

use std::fmt;

use serde::Serialize;

use super::description;
use super::host::Host;
use crate::model::Text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Problem {
    Empty,
    Factory,
    Placeholder,
    Duplicate,
    Unprintable,
    Quotes,
    NotTwoWords,
    TooLong,
    Stale,
    /// The only one that does not make the name a bad one.
    Unanswered,
}

impl Problem {
    /// Whether the name says nothing of its host. Any other fault of such a name is beside the point.
    pub fn is_nameless(self) -> bool {
        matches!(self, Problem::Empty | Problem::Factory | Problem::Placeholder)
    }
}

impl fmt::Display for Problem {
    /// The same word as in JSON.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// `placeholders` are the site's own, beside the well-known ones.
pub fn problems(name: &Text, placeholders: &[String]) -> Vec<Problem> {
    /// What OpenSM holds for a node that has not answered it.
    const UNREAD: &str = "<unknown>";
    let text = name.to_string_lossy();
    if matches!(text.trim(), "" | UNREAD) {
        return vec![Problem::Empty];
    }
    if is_factory_text(&text) {
        return vec![Problem::Factory];
    }
    if has_placeholder_host(&text, placeholders) {
        return vec![Problem::Placeholder];
    }
    let is_printable = std::str::from_utf8(name.as_bytes()).is_ok_and(|text| !text.contains(char::is_control));
    let faults = [
        (Problem::Unprintable, !is_printable),
        (Problem::Quotes, description::has_quotes(&text)),
        (Problem::NotTwoWords, !description::has_two_words(&text) || text.matches(char::is_whitespace).count() > 1),
        (Problem::TooLong, name.as_bytes().len() > description::MAX_BYTES),
    ];
    faults.into_iter().filter_map(|(problem, is_so)| is_so.then_some(problem)).collect()
}

/// Whether the text tells nothing of its host: it is blank, the factory's, or has a placeholder.
pub fn is_nameless(name: &Text, placeholders: &[String]) -> bool {
    problems(name, placeholders).into_iter().any(Problem::is_nameless)
}

/// SHARP's nodes live inside switches and pass for adapters. No host can name them.
pub fn is_aggregation_node(name: &Text) -> bool {
    name.as_bytes().trim_ascii_end().ends_with(b" Aggregation Node")
}

/// A host may well be called `bluefield-03`, so a product's name alone is not enough.
fn is_factory_text(name: &str) -> bool {
    const PHRASES: [&str; 2] = ["mellanox technologies", "infiniband hca"];
    const MAKERS: [&str; 4] = ["Mellanox", "NVIDIA", "QLogic", "Intel"];
    const PRODUCTS: [&str; 5] = ["ConnectX", "ConnectIB", "Connect-IB", "BlueField", "InfiniHost"];
    let is_product = |word: &str| PRODUCTS.iter().any(|product| word.starts_with(product));
    let lowercase = name.to_ascii_lowercase();
    let mut words = name.split_whitespace();
    let first = words.next().unwrap_or_default();
    PHRASES.iter().any(|phrase| lowercase.contains(phrase))
        || MAKERS.contains(&first)
        || words.next().map_or(is_product(first), |second| is_numbered(first, "MT") && is_product(second))
}

fn has_placeholder_host(name: &str, placeholders: &[String]) -> bool {
    // The daemon publishes these, since a lone machine may keep one. On a fabric they identify nothing.
    const INSTALLER_DEFAULTS: [&str; 4] = ["ubuntu", "debian", "fedora", "archlinux"];
    // With no hostname at all, `%h %d` leaves a space and the device.
    let host = name.trim_end().rsplit_once(' ').map_or(name, |(before, _)| before);
    let host = Host::real(host.split_whitespace().next().unwrap_or_default(), placeholders);
    host.is_none_or(|host| INSTALLER_DEFAULTS.iter().any(|default| host.short().eq_ignore_ascii_case(default)))
}

/// How a name tells a host's cards apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// `HCA-1`
    Openibd,
    /// `mlx5_0`
    Device,
}

impl Style {
    pub fn of(name: &Text) -> Option<Style> {
        const DEVICE_PREFIXES: [&str; 6] = ["mlx", "mthca", "qib", "hfi1_", "ibp", "ibs"];
        let text = name.to_string_lossy();
        let card = text.split_whitespace().nth(1)?;
        let is_device = DEVICE_PREFIXES.iter().any(|prefix| card.starts_with(prefix));
        if is_numbered(card, "HCA-") { Some(Style::Openibd) } else { is_device.then_some(Style::Device) }
    }
}

fn is_numbered(word: &str, prefix: &str) -> bool {
    word.strip_prefix(prefix).is_some_and(|number| number.parse::<u32>().is_ok())
}
