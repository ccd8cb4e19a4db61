//! The hosts that a user has listed, and the words by which each may appear on a fabric.

use std::collections::{HashMap, HashSet};

use crate::naming::{HostWords, Hostname};

#[derive(Debug)]
pub struct Expected {
    hosts: Vec<String>,
    /// By each host's name, with its domain and without.
    by_name: Positions,
    /// By what the formats make of it, which may be shortened or have fixed text around it.
    by_published_word: Positions,
}

/// By a word in lower case. `None` is a word that several hosts share, and that so identifies none.
type Positions = HashMap<String, Option<usize>>;

impl Expected {
    /// `None` if there are no hosts, which every fabric would satisfy.
    pub fn new(mut hosts: Vec<String>, words: &HostWords) -> Option<Expected> {
        let also_with_domain: HashSet<String> =
            hosts.iter().filter(|host| has_domain(host)).map(|host| without_domain(host)).collect();
        hosts.retain(|host| !also_with_domain.contains(&normalized(host)));
        let (mut by_name, mut by_published_word) = (Positions::new(), Positions::new());
        for (position, host) in hosts.iter().enumerate() {
            add(&mut by_name, host, position);
            add(&mut by_name, &without_domain(host), position);
            for word in Hostname::real(host, &[]).iter().flat_map(|host| words.of(host)) {
                add(&mut by_published_word, &word, position);
            }
        }
        (!hosts.is_empty()).then_some(Expected { hosts, by_name, by_published_word })
    }

    pub fn hosts(&self) -> &[String] {
        &self.hosts
    }

    pub fn has(&self, host: &str) -> bool {
        self.position(host).is_some()
    }

    /// In [`Expected::hosts`].
    pub fn position(&self, host: &str) -> Option<usize> {
        self.look_up(&self.by_name, host)
    }

    /// The host that would put this word into its adapters' names.
    pub fn publisher_of(&self, word: &str) -> Option<&str> {
        let position = self.look_up(&self.by_published_word, word).or_else(|| self.position(word))?;
        Some(&self.hosts[position])
    }

    /// A domain is ignored only where one side has none.
    fn look_up(&self, positions: &Positions, word: &str) -> Option<usize> {
        match positions.get(&normalized(word)) {
            Some(&position) => position,
            None => (*positions.get(&without_domain(word))?).filter(|&position| !has_domain(&self.hosts[position])),
        }
    }
}

fn add(positions: &mut Positions, word: &str, position: usize) {
    let known = positions.entry(normalized(word)).or_insert(Some(position));
    known.take_if(|known| *known != position);
}

/// Whatever the case of letters, and whatever the domain if only one has it.
pub(super) fn is_same_host(one: &str, other: &str) -> bool {
    if has_domain(one) && has_domain(other) {
        normalized(one) == normalized(other)
    } else {
        without_domain(one) == without_domain(other)
    }
}

fn normalized(host: &str) -> String {
    host.trim_end_matches('.').to_ascii_lowercase()
}

fn without_domain(host: &str) -> String {
    normalized(Hostname::real(host, &[]).as_ref().map_or(host, Hostname::short))
}

fn has_domain(host: &str) -> bool {
    without_domain(host) != normalized(host)
}
