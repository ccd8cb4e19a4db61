//! Working out what keeps a link from being wider or faster.

use std::collections::BTreeSet;
use std::fmt;

use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};
use serde::{Deserialize, Serialize};

use super::peer::Peer;
use crate::model::PortNumber;
use crate::wire::node_record::Node;
use crate::wire::port_info_record::{RateSet, Rates, Speed, Width};

/// What the SA holds about a link of ours.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ends {
    pub near: Rates,
    pub far: Rates,
    pub peer: Node,
    pub peer_port: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Limit {
    /// Both ends are at their best.
    None,
    /// Both ends support and enable more: it is the cable, a port or a setting in firmware.
    Link,
    /// Both ends support more, and one does not have it enabled.
    Configuration,
    Peer,
    Card,
    Unknown,
}

impl fmt::Display for Limit {
    /// The same word as in JSON.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The best that one end supports, and the best of that which it has enabled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Best<T> {
    pub supported: Option<T>,
    pub enabled: Option<T>,
}

/// A link's width, or its speed. `None` is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Diagnosis<T> {
    pub active: Option<T>,
    /// The best that both ends support.
    pub possible: Option<T>,
    pub limit: Limit,
    pub card: Best<T>,
    pub peer: Best<T>,
}

impl<T: Copy + Ord> Diagnosis<T> {
    pub fn of(near: &RateSet<T>, far: &RateSet<T>) -> Diagnosis<T> {
        let best = |end: &RateSet<T>| Best {
            supported: end.supported.last().copied(),
            enabled: end.supported.intersection(&end.enabled).max().copied(),
        };
        let (active, card, peer) = (near.active, best(near), best(far));
        let common: BTreeSet<T> = &near.supported & &far.supported;
        let possible = common.last().copied();
        let allowed = (&common & &near.enabled).intersection(&far.enabled).max().copied();
        let limit = match active {
            // Records that contradict each other prove nothing.
            _ if active != far.active || !active.is_some_and(|active| common.contains(&active)) => Limit::Unknown,
            _ if active < allowed => Limit::Link,
            _ if active < possible => Limit::Configuration,
            _ if peer.supported < card.supported => Limit::Peer,
            _ if card.supported < peer.supported => Limit::Card,
            _ => Limit::None,
        };
        Diagnosis { active, possible, limit, card, peer }
    }

    fn unknown(active: Option<T>) -> Diagnosis<T> {
        let unknown = Best { supported: None, enabled: None };
        Diagnosis { active, possible: None, limit: Limit::Unknown, card: unknown, peer: unknown }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct LinkFacts {
    pub port: PortNumber,
    pub peer: Option<Peer>,
    pub width: Diagnosis<Width>,
    pub speed: Diagnosis<Speed>,
    /// Why the SA's records are missing.
    pub error: Option<String>,
}

impl LinkFacts {
    /// `rate` is the kernel's, as in `100 Gb/sec (4X EDR)`. It needs neither root nor an SM.
    pub fn new(port: PortNumber, rate: &str, ends: Result<Ends, String>) -> LinkFacts {
        let (width, speed) = parse_rate(rate).unzip();
        match ends {
            Ok(Ends { mut near, mut far, peer, peer_port }) => {
                if speed == Some(Speed::Fdr10) {
                    [&mut near.speed, &mut far.speed].into_iter().for_each(take_qdr_for_fdr10);
                }
                LinkFacts {
                    port,
                    peer: Some(Peer::new(&peer, peer_port)),
                    width: Diagnosis::of(&near.width, &far.width),
                    speed: Diagnosis::of(&near.speed, &far.speed),
                    error: None,
                }
            }
            Err(error) => LinkFacts {
                port,
                peer: None,
                width: Diagnosis::unknown(width),
                speed: Diagnosis::unknown(speed),
                error: Some(error),
            },
        }
    }
}

/// The SA knows nothing of FDR10, but the ends of a link that runs at it clearly have it.
fn take_qdr_for_fdr10(speeds: &mut RateSet<Speed>) {
    if speeds.active == Some(Speed::Qdr) {
        speeds.active = Some(Speed::Fdr10);
        speeds.supported.insert(Speed::Fdr10);
        speeds.enabled.insert(Speed::Fdr10);
    }
}

fn parse_rate(rate: &str) -> Option<(Width, Speed)> {
    fn named<T: DeserializeOwned>(name: &str) -> Option<T> {
        T::deserialize(StrDeserializer::<Error>::new(name)).ok()
    }
    let (width, speed) = rate.split_once('(')?.1.strip_suffix(')')?.split_once(' ')?;
    named(&width.to_lowercase()).zip(named(speed))
}
