//! What can be wrong with an adapter's name, going by the name alone. The rules are the same for ours and for others'.

use std::fmt;

use serde::Serialize;

use super::card_word;
use super::description::MAX_BYTES;
use super::hostname::Hostname;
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
    StrayBlank,
    TooLong,
    Stale,
    /// The only one that does not make the name a bad one.
    Unanswered,
}

impl Problem {
    pub const ALL: [Problem; 10] = [
        Problem::Empty,
        Problem::Factory,
        Problem::Placeholder,
        Problem::Duplicate,
        Problem::Unprintable,
        Problem::Quotes,
        Problem::StrayBlank,
        Problem::TooLong,
        Problem::Stale,
        Problem::Unanswered,
    ];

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
    if host_words(&text).next().is_none_or(|host| is_placeholder(host, placeholders)) {
        return vec![Problem::Placeholder];
    }
    let is_printable = std::str::from_utf8(name.as_bytes()).is_ok_and(|text| !text.contains(char::is_control));
    let is_blank = |character: char| character.is_whitespace() && !character.is_control();
    let faults = [
        (Problem::Unprintable, !is_printable),
        // `ibnetdiscover` prints names between quotes, unescaped, and its readers split on them.
        (Problem::Quotes, text.contains(['"', '\''])),
        (Problem::StrayBlank, text.starts_with(is_blank) || text.ends_with(is_blank)),
        (Problem::TooLong, name.as_bytes().len() > MAX_BYTES),
    ];
    faults.into_iter().filter_map(|(problem, is_so)| is_so.then_some(problem)).collect()
}

/// Whether the text tells nothing of its host: it is blank, the factory's, or has a placeholder.
pub fn is_nameless(name: &Text, placeholders: &[String]) -> bool {
    problems(name, placeholders).into_iter().any(Problem::is_nameless)
}

/// With one space between. NVIDIA's Topograph, which builds a scheduler's topology from `ibnetdiscover`, drops an
/// adapter with any other name. That is worth a note and no more.
pub fn is_two_words(name: &Text) -> bool {
    name.to_string_lossy().trim().chars().filter(|character| character.is_whitespace()).eq([' '])
}

/// The words that could name the host, the likeliest first.
pub fn host_words(name: &str) -> impl Iterator<Item = &str> {
    // A path is what systemd makes of %h in a unit. The others are from a variable that nothing expanded.
    const NO_HOST: [char; 6] = ['/', '%', '$', '`', '{', '-'];
    let mut words = name.split_whitespace().filter(|word| !card_word::is_no_host(word)).peekable();
    // What follows such a word is the device, whatever a site calls that. With no hostname at all, `%h %d` leaves a space.
    let has_lost_its_host = words.peek().is_some_and(|word| word.starts_with(NO_HOST))
        || name.starts_with(' ') && card_word::is_device(name.trim());
    words.filter(move |word| !has_lost_its_host && !word.starts_with(NO_HOST)).map(card_word::without_card)
}

/// SHARP's nodes live inside switches and pass for adapters. No host can name them.
pub fn is_aggregation_node(name: &Text) -> bool {
    name.as_bytes().trim_ascii_end().ends_with(b" Aggregation Node")
}

/// As in `GB100 Nvidia Technologies`. A GPU is a node only on its own board's subnet.
pub fn is_gpu(name: &Text) -> bool {
    let name = name.to_string_lossy().to_ascii_lowercase();
    matches!(name.split_whitespace().collect::<Vec<_>>()[..], [chip, "nvidia", "technologies"] if chip.starts_with('g'))
}

/// A host may well be called `BlueField-03`, so a product's name alone is not enough.
fn is_factory_text(name: &str) -> bool {
    const PHRASES: [&str; 4] = ["mellanox technologies", "nvidia technologies", "infiniband hca", "openib windows"];
    const MAKERS: [&str; 4] = ["Mellanox", "NVIDIA", "QLogic", "Intel"];
    const PRODUCTS: [&str; 5] = ["ConnectX", "ConnectIB", "Connect-IB", "BlueField", "InfiniHost"];
    let after_product = |word: &str| PRODUCTS.iter().find_map(|product| word.strip_prefix(product)).map(str::to_owned);
    let lowercase = name.to_ascii_lowercase();
    let mut words = name.split_whitespace();
    let first = words.next().unwrap_or_default();
    if PHRASES.iter().any(|phrase| lowercase.contains(phrase)) || MAKERS.contains(&first) {
        return true;
    }
    match words.next() {
        Some(second) => card_word::is_numbered(first, "MT") && after_product(second).is_some(),
        None => after_product(first).is_some_and(|rest| is_generation(&rest)),
    }
}

/// What follows the product in `BlueField`, `BlueField-3` and `ConnectX6Dx`.
fn is_generation(text: &str) -> bool {
    let text = text.strip_prefix('-').unwrap_or(text);
    let edition = text.strip_prefix(|digit| matches!(digit, '1'..='9')).unwrap_or(text);
    matches!(edition, "" | "Dx" | "Ex" | "Lx" | "Pro")
}

fn is_placeholder(host: &str, placeholders: &[String]) -> bool {
    // The daemon publishes these, since a lone machine may keep one. On a fabric they identify nothing.
    const INSTALLER_DEFAULTS: [&str; 4] = ["ubuntu", "debian", "fedora", "archlinux"];
    let host = Hostname::real(host, placeholders);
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
        let text = name.to_string_lossy();
        let card = text.split_whitespace().nth(1)?;
        if card_word::is_openibd(card) {
            Some(Style::Openibd)
        } else {
            card_word::is_device(card).then_some(Style::Device)
        }
    }
}
