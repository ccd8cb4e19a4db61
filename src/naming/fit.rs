//! Expanding formats into 63 bytes, with no two hosts or cards made alike.
//!
//! The hostname gives way first, then fixed text, and a device's own fields only if they alone are
//! too long. Each name is cut by itself, so that no device changes another's name.

use std::borrow::Cow;
use std::hash::Hasher;

use super::description::MAX_BYTES;
use super::format::{Format, Piece};
use super::hostname::Hostname;
use crate::model::{Guid, Identity, Text, cut};

/// A dash and 48 bits: two of a full subnet's hosts collide once in 200,000 fabrics.
const DIGEST_BYTES: usize = 13;
const SHORTEST: usize = DIGEST_BYTES + 1;

/// Few and far apart, so that a host's cards nearly always have one first word.
const HOST_LIMITS: [usize; 6] = [usize::MAX, 40, 32, 24, 16, SHORTEST];

enum Part<'a> {
    Fixed(Cow<'a, str>),
    Host(Cow<'a, str>),
    Device(Cow<'a, str>),
}

/// A format with its fields filled in, at full length.
pub struct Draft<'a> {
    parts: Vec<Part<'a>>,
}

/// What a format's codes stand for, as far as that is known.
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    pub host: Option<&'a Hostname>,
    pub device: &'a Identity,
    pub guid: Option<Guid>,
    pub number: Option<u32>,
}

pub enum Missing {
    Host,
    Properties,
}

impl<'a> Fields<'a> {
    fn fill(&self, piece: &'a Piece) -> Result<Part<'a>, Missing> {
        let name = || clean(self.device.name.to_string_lossy());
        Ok(match piece {
            Piece::Literal(text) => Part::Fixed(text.into()),
            Piece::Host => Part::Host(clean(self.host.ok_or(Missing::Host)?.short().into())),
            Piece::FullHost => Part::Host(clean(self.host.ok_or(Missing::Host)?.full().into())),
            Piece::Device => Part::Device(name()),
            Piece::Number => Part::Device(self.number.ok_or(Missing::Properties)?.to_string().into()),
            Piece::Guid => Part::Device(self.guid.ok_or(Missing::Properties)?.to_string().into()),
            Piece::PciAddress => Part::Device(own_pci_address(self.device).map_or_else(name, Cow::from)),
        })
    }
}

/// A sub-function hangs off an auxiliary device below a PCI function, whose address it shares with that function's card.
fn own_pci_address(device: &Identity) -> Option<&str> {
    let address = device.pci_address.as_deref()?;
    let parent = device.parent.to_string_lossy();
    let mut below = parent.split('/').skip_while(|part| *part != address).skip(1);
    below.all(|part| part == "infiniband").then_some(address)
}

fn clean(field: Cow<'_, str>) -> Cow<'_, str> {
    if field.chars().any(char::is_control) { field.replace(char::is_control, "_").into() } else { field }
}

impl<'a> Draft<'a> {
    pub fn new(format: &'a Format, fields: &Fields<'a>) -> Result<Self, Missing> {
        let mut parts = Vec::with_capacity(format.pieces().len());
        for piece in format.pieces() {
            parts.push(fields.fill(piece)?);
        }
        Ok(Draft { parts })
    }

    /// The `%n` that `text` shows. Only the word that holds it must match, so the host may have had another name.
    pub fn number_in(text: &Text, format: &Format, fields: &Fields<'_>) -> Option<u32> {
        /// No format and no field holds a control character.
        const NUMBER: &str = "\0";
        const UNKNOWN: &str = "\u{1}";
        let fill = |piece: &Piece| match fields.fill(piece) {
            _ if *piece == Piece::Number => NUMBER.to_owned(),
            Ok(Part::Fixed(text) | Part::Host(text) | Part::Device(text)) => text.into_owned(),
            Err(_) => UNKNOWN.to_owned(),
        };
        let (pattern, text): (String, _) = (format.pieces().iter().map(fill).collect(), text.to_string_lossy());
        if pattern.split_whitespace().count() != text.split_whitespace().count() {
            return None;
        }
        pattern.split_whitespace().zip(text.split_whitespace()).find_map(|(pattern, word)| {
            let (before, after) = pattern.split_once(NUMBER)?;
            word.strip_prefix(before)?.strip_suffix(after)?.parse().ok()
        })
    }

    fn excess(&self, host_limit: usize) -> usize {
        let lengths = self.parts.iter().map(|part| match part {
            Part::Host(text) => text.len().min(host_limit),
            Part::Fixed(text) | Part::Device(text) => text.len(),
        });
        lengths.sum::<usize>().saturating_sub(MAX_BYTES)
    }

    pub fn is_too_long(&self) -> bool {
        self.excess(usize::MAX) > 0
    }

    pub fn finish(&self) -> String {
        let host_limit = HOST_LIMITS.into_iter().find(|&limit| self.excess(limit) == 0).unwrap_or(SHORTEST);
        let mut to_cut = self.excess(host_limit);
        let mut text = String::with_capacity(MAX_BYTES);
        for part in self.parts.iter().rev() {
            let kept = match part {
                Part::Host(host) => abbreviate(host, host_limit),
                Part::Device(device) => Cow::from(&**device),
                Part::Fixed(fixed) if to_cut == 0 => Cow::from(&**fixed),
                Part::Fixed(fixed) => {
                    let kept = shorten_fixed(fixed, to_cut);
                    to_cut = to_cut.saturating_sub(fixed.len() - kept.len());
                    kept.into()
                }
            };
            text.insert_str(0, &kept);
        }
        if text.len() > MAX_BYTES { abbreviate(&text, MAX_BYTES).into_owned() } else { text }
    }
}

/// `host` at each length that a name may give it, the whole first.
pub fn host_forms(host: &str) -> impl Iterator<Item = Cow<'_, str>> {
    HOST_LIMITS.into_iter().map(|limit| abbreviate(host, limit))
}

/// Whether `host` has the length and the ending of one that we have shortened, and so is no machine's name.
pub fn looks_shortened(host: &str) -> bool {
    let is_digest = |text: &str| text.len() == DIGEST_BYTES - 1 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    HOST_LIMITS.contains(&host.len()) && host.rsplit_once('-').is_some_and(|(_, end)| is_digest(end))
}

/// `text` if it fits in `limit`, or else its start and a digest of the whole.
fn abbreviate(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return text.into();
    }
    // FNV-1a is fixed for good, so a name does not change with a release.
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(text.as_bytes());
    let hash = hasher.finish();
    let digest = (hash ^ (hash >> 48)) & 0xffff_ffff_ffff;
    format!("{}-{digest:012x}", cut(text, limit - DIGEST_BYTES)).into()
}

/// Takes `bytes` off `text` if it can, but not its first and last character, which part it from
/// fields. The digest matters here too: a site may write each host's name into its format.
fn shorten_fixed(text: &str, bytes: usize) -> String {
    let last = text.char_indices().last().map_or(0, |(at, _)| at);
    let (words, separator) = text.split_at(last);
    abbreviate(words, words.len().saturating_sub(bytes).max(SHORTEST)).into_owned() + separator
}
