//! Expanding formats into 63 bytes, with no two hosts or cards made alike.
//!
//! The hostname gives way first, then fixed text, and a device's own fields only if they alone are
//! too long. All of a host's cards are cut by one measure, so that they keep one first word.

use std::hash::Hasher;

use super::description::MAX_BYTES;
use super::format::{Format, Piece};
use super::host::Host;
use crate::ids::Identity;

/// A dash and 48 bits: two of a full subnet's hosts collide once in 200,000 fabrics.
const DIGEST_BYTES: usize = 13;

/// Few and far apart, so that one more card seldom changes the others' names.
const HOST_LIMITS: [usize; 6] = [usize::MAX, 40, 32, 24, 16, DIGEST_BYTES + 1];

enum Part {
    Fixed(String),
    Host(String),
    Device(String),
}

/// A format with its fields filled in, at full length.
pub struct Draft(Vec<Part>);

impl Draft {
    /// `None` if the format needs a hostname and there is none.
    pub fn new(format: &Format, host: Option<&Host>, device: &Identity, number: usize) -> Option<Draft> {
        let clean = |field: &str| field.replace(char::is_control, "_");
        let name = || clean(&device.name.to_string_lossy());
        let parts = format.pieces().iter().map(|piece| {
            Some(match piece {
                Piece::Literal(text) => Part::Fixed(text.clone()),
                Piece::Host => Part::Host(clean(host?.short())),
                Piece::FullHost => Part::Host(clean(host?.full())),
                Piece::Device => Part::Device(name()),
                Piece::Number => Part::Device(number.to_string()),
                Piece::Guid => Part::Device(device.guid.to_string()),
                Piece::PciAddress => Part::Device(device.pci_address.clone().unwrap_or_else(name)),
            })
        });
        parts.collect::<Option<_>>().map(Draft)
    }

    fn excess(&self, host_limit: usize) -> usize {
        let lengths = self.0.iter().map(|part| match part {
            Part::Host(text) => text.len().min(host_limit),
            Part::Fixed(text) | Part::Device(text) => text.len(),
        });
        lengths.sum::<usize>().saturating_sub(MAX_BYTES)
    }

    pub fn finish(&self, measure: Measure) -> String {
        let mut to_cut = measure.fixed_cut;
        let parts = self.0.iter().rev().map(|part| match part {
            Part::Host(text) => abbreviate(text, measure.host_limit),
            Part::Device(text) => text.clone(),
            Part::Fixed(text) => {
                let kept = cut_words(text, to_cut);
                to_cut = to_cut.saturating_sub(text.len() - kept.len());
                kept
            }
        });
        let reversed: Vec<String> = parts.collect();
        abbreviate(&reversed.into_iter().rev().collect::<String>(), MAX_BYTES)
    }
}

/// How far the drafts of one host must be cut.
#[derive(Clone, Copy)]
pub struct Measure {
    host_limit: usize,
    fixed_cut: usize,
}

impl Measure {
    pub fn of<'a>(drafts: impl Iterator<Item = &'a Draft> + Clone) -> Measure {
        let [.., shortest] = HOST_LIMITS;
        let excess = |limit| drafts.clone().map(|draft| draft.excess(limit)).max().unwrap_or(0);
        let host_limit = HOST_LIMITS.into_iter().find(|&limit| excess(limit) == 0).unwrap_or(shortest);
        Measure { host_limit, fixed_cut: excess(host_limit) }
    }

    pub fn shortens(self) -> bool {
        self.host_limit != usize::MAX
    }
}

/// `text` if it fits in `limit`, or else its start and a digest of the whole.
fn abbreviate(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    // FNV-1a is fixed for good, so a name does not change with a release.
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(text.as_bytes());
    let hash = hasher.finish();
    let digest = (hash ^ (hash >> 48)) & 0xffff_ffff_ffff;
    format!("{}-{digest:012x}", start(text, limit - DIGEST_BYTES))
}

/// Takes at least `bytes` off `text` if it can, but not its last character, which parts two fields.
fn cut_words(text: &str, bytes: usize) -> String {
    let last = text.char_indices().last().map_or(0, |(at, _)| at);
    let (words, separator) = text.split_at(last);
    format!("{}{separator}", start(words, words.len().saturating_sub(bytes)))
}

fn start(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}
