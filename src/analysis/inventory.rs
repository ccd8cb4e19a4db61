//! `--expect`: the hosts that should be on the fabrics, against the names that are there.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use crate::model::{Exit, Guid};
use crate::naming::Hostname;

#[derive(Debug)]
pub struct Expected {
    hosts: Vec<String>,
    /// By each host's name in lower case, with its domain and without.
    positions: HashMap<String, usize>,
}

impl Expected {
    /// `None` if there are no hosts, which every fabric would satisfy.
    pub fn new(hosts: Vec<String>) -> Option<Expected> {
        let mut positions = HashMap::new();
        for (position, host) in hosts.iter().enumerate() {
            positions.insert(host.to_ascii_lowercase(), position);
            positions.entry(without_domain(host)).or_insert(position);
        }
        (!hosts.is_empty()).then_some(Expected { hosts, positions })
    }

    /// Of the host that a word names, whatever its case of letters and its domain.
    pub fn position(&self, word: &str) -> Option<usize> {
        self.positions.get(&word.to_ascii_lowercase()).or_else(|| self.positions.get(&without_domain(word))).copied()
    }

    /// That host's name as the list has it.
    pub fn spelling(&self, word: &str) -> Option<&str> {
        self.position(word).map(|position| self.hosts[position].as_str())
    }
}

fn without_domain(name: &str) -> String {
    Hostname::real(name, &[]).as_ref().map_or(name, Hostname::short).to_ascii_lowercase()
}

/// An adapter that bears the name of the expected host at that position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sighting {
    pub host: usize,
    pub adapter: Guid,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Inventory {
    /// `Unverified` if what is lacking may be where we could not look.
    pub verdict: Exit,
    pub expected: usize,
    pub missing: Vec<String>,
    /// More than half of the hosts that were found have at least so many.
    pub usual_adapters: usize,
    pub short: Vec<ShortHost>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ShortHost {
    pub host: String,
    pub adapters: usize,
}

impl Inventory {
    /// The sightings are from all fabrics together. `is_whole` says that we saw all of each.
    pub fn take<'a>(expected: &Expected, sightings: impl Iterator<Item = &'a Sighting>, is_whole: bool) -> Inventory {
        let mut counts = vec![0; expected.hosts.len()];
        let mut seen = HashSet::new();
        for sighting in sightings.filter(|sighting| seen.insert(sighting.adapter)) {
            counts[sighting.host] += 1;
        }
        let usual_adapters = usual(&counts);
        let (mut missing, mut short) = (Vec::new(), Vec::new());
        for (host, &adapters) in expected.hosts.iter().zip(&counts) {
            if adapters == 0 {
                missing.push(host.clone());
            } else if adapters < usual_adapters {
                short.push(ShortHost { host: host.clone(), adapters });
            }
        }
        let verdict = match (missing.is_empty() && short.is_empty(), is_whole) {
            (true, _) => Exit::Right,
            (false, true) => Exit::Wrong,
            (false, false) => Exit::Unverified,
        };
        Inventory { verdict, expected: counts.len(), missing, usual_adapters, short }
    }
}

fn usual(counts: &[usize]) -> usize {
    let found: Vec<usize> = counts.iter().copied().filter(|&count| count > 0).collect();
    let most_have = |adapters: &usize| 2 * found.iter().filter(|&count| count >= adapters).count() > found.len();
    (1..).take_while(most_have).count()
}
