//! Whether a card's text lets the fabric tell which machine this is.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::config::{HostSource, Settings};
use crate::model::{DeviceId, Text};
use crate::naming::quality::{self, Problem};
use crate::naming::{HostWords, Hostname};

/// What some settings want of this host's cards. The default knows nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Expectation {
    host: Option<Hostname>,
    /// What the formats make of it, such as `ibnode07`.
    host_words: BTreeSet<String>,
    /// The names are to change with the kernel's hostname.
    pub follows_kernel: bool,
    formats_have_host: bool,
    keeps_other_names: bool,
    /// A card is missing if its name depends on something that is not known.
    pub cards: BTreeMap<DeviceId, ExpectedText>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ExpectedText {
    Name(Text),
    AwaitsHostname,
    /// It is excluded, or is an SMI sub-device.
    LeftAlone,
}

/// In rising order of gravity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    LeftAlone,
    Right,
    /// Not the wanted name, but one that identifies this host, or may well do.
    OtherName,
    /// Factory text, a placeholder, or another host's name.
    Nameless,
}

impl Expectation {
    pub fn new(settings: &Settings, host: Option<Hostname>) -> Expectation {
        Expectation {
            host_words: host.iter().flat_map(|host| HostWords::new(&settings.rules).of(host)).collect(),
            host,
            follows_kernel: settings.host == HostSource::Kernel,
            formats_have_host: settings.rules.formats().all(|format| format.needs_host()),
            keeps_other_names: !settings.mend,
            cards: BTreeMap::new(),
        }
    }

    /// `kernel` is the kernel's hostname as it is now, which a dead or hung daemon has not seen.
    pub fn judge(&self, card: DeviceId, text: &Text, kernel: Option<&Hostname>) -> Standing {
        let is_outdated = self.follows_kernel && kernel.is_some() && kernel != self.host.as_ref();
        let (host, expected) = match self.cards.get(&card) {
            Some(ExpectedText::LeftAlone) => return Standing::LeftAlone,
            _ if is_outdated => (kernel, None),
            Some(ExpectedText::Name(name)) if name == text => return Standing::Right,
            expected => (self.host.as_ref(), expected),
        };
        let host_words = self.host_words.iter().filter(|_| !is_outdated).map(String::as_str);
        let mut words = [host, kernel].into_iter().flatten().map(Hostname::short).chain(host_words);
        let has_host = words.any(|word| identifies(text, word));
        // A site may put a label in the hostname's place, so a strange word is another host only if we know ours.
        let knows_own_name = host.is_some() && (expected.is_some() || self.formats_have_host);
        if !has_host && (quality::is_nameless(text, &[]) || knows_own_name && !self.keeps_other_names) {
            Standing::Nameless
        } else if expected.is_none() || self.keeps_other_names {
            Standing::Right
        } else {
            Standing::OtherName
        }
    }
}

/// Whether the text has the host in it, as `rack7-node07 HCA-1` has `node07` and `node070` has not.
fn identifies(text: &Text, host: &str) -> bool {
    let (name, host) = (text.to_string_lossy().to_ascii_lowercase(), host.to_ascii_lowercase());
    let stands_alone = |(start, _)| {
        !name[..start].ends_with(char::is_alphanumeric)
            && !name[start + host.len()..].starts_with(char::is_alphanumeric)
    };
    name.match_indices(&host).any(stands_alone) && quality::problems(text, &[]) != [Problem::Factory]
}
