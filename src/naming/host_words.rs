//! From a hostname to the words that stand for it in names, and back.

use std::collections::BTreeSet;

use super::fit::host_forms;
use super::format::{Format, Piece};
use super::hostname::Hostname;
use super::quality;
use super::rules::Rules;

/// Stand for fields in a format's words. No format holds a control character.
const SHORT_HOST: &str = "\u{1}";
const FULL_HOST: &str = "\u{2}";
const NUMBER: &str = "\u{3}";
const DEVICE: &str = "\u{4}";
const HOST_MARKS: [char; 2] = ['\u{1}', '\u{2}'];
const MARKS: [char; 4] = ['\u{1}', '\u{2}', '\u{3}', '\u{4}'];

/// How far to count where `%n` shares a word with the host, as in `%h-ib%n`.
const MOST_CARDS: u32 = 32;

/// Where the formats of some settings put the host. Make it once, and ask it of any number of hosts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostWords {
    /// Each format that has a host, with marks for its fields.
    patterns: BTreeSet<String>,
    /// Those of their words that hold the host.
    words: BTreeSet<String>,
}

impl HostWords {
    pub fn new(rules: &Rules) -> HostWords {
        let patterns: BTreeSet<String> = rules.formats().filter(|format| format.needs_host()).map(pattern).collect();
        let mut words = BTreeSet::new();
        for word in patterns.iter().flat_map(|pattern| pattern.split_whitespace()) {
            if word.contains(HOST_MARKS) {
                let word = word.replace(DEVICE, "mlx5_0");
                words.extend((1..=MOST_CARDS).map(|number| word.replace(NUMBER, &number.to_string())));
            }
        }
        HostWords { patterns, words }
    }

    /// Every word that can stand for `host` in one of its names, whole or shortened, as
    /// [`quality::host_words`] finds it there.
    pub fn of(&self, host: &Hostname) -> BTreeSet<String> {
        let mut found = BTreeSet::new();
        let forms: BTreeSet<_> = host_forms(host.short()).zip(host_forms(host.full())).collect();
        for (short, full) in forms {
            for word in &self.words {
                let word = word.replace(SHORT_HOST, &short).replace(FULL_HOST, &full);
                found.extend(quality::host_words(&word).map(str::to_owned));
            }
        }
        found
    }

    /// What stands for `%h` or `%H` in `name`, if that has the fixed text of one of the formats. Of several
    /// formats, the one that explains most of the word counts.
    pub fn host_in<'a>(&self, name: &'a str) -> Option<&'a str> {
        self.patterns.iter().filter_map(|pattern| host_by_pattern(pattern, name)).min_by_key(|host| host.len())
    }
}

fn pattern(format: &Format) -> String {
    let pieces = format.pieces().iter().map(|piece| match piece {
        Piece::Literal(text) => text,
        Piece::Host => SHORT_HOST,
        Piece::FullHost => FULL_HOST,
        Piece::Number => NUMBER,
        Piece::Device | Piece::Guid | Piece::PciAddress => DEVICE,
    });
    pieces.collect()
}

fn host_by_pattern<'a>(pattern: &str, name: &'a str) -> Option<&'a str> {
    let mut words = pattern.split_whitespace().zip(name.split_whitespace());
    let is_same_length = pattern.split_whitespace().count() == name.split_whitespace().count();
    if !is_same_length || !words.clone().all(|(pattern, word)| has_fixed_ends(pattern, word)) {
        return None;
    }
    words.find_map(|(pattern, word)| host_in_word(pattern, word))
}

fn has_fixed_ends(pattern: &str, word: &str) -> bool {
    match (pattern.split_once(MARKS), pattern.rsplit_once(MARKS)) {
        (Some((start, _)), Some((_, end))) => word.starts_with(start) && word.ends_with(end),
        _ => word == pattern,
    }
}

/// Beside another field, the host reaches as far as the fixed text between them allows.
fn host_in_word<'a>(pattern: &str, word: &'a str) -> Option<&'a str> {
    let (before, after) = pattern.split_once(HOST_MARKS)?;
    let rest = match before.rsplit_once(MARKS) {
        None => word.strip_prefix(before)?,
        Some((_, "")) => return None,
        Some((_, between)) => word.split_once(between)?.1,
    };
    let host = match after.split_once(MARKS) {
        None => rest.strip_suffix(after)?,
        Some(("", _)) => return None,
        Some((between, _)) => rest.rsplit_once(between)?.0,
    };
    (!host.is_empty()).then_some(host)
}
