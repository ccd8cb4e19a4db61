//! What the settings, the command line and this host bring to an audit.

use std::collections::HashSet;

use super::expected::Expected;
use super::node_name_map::NodeNameMap;
use crate::model::{Guid, Text};
use crate::naming::{HostWords, Ignored, Rules, quality};

#[derive(Debug)]
pub struct Criteria {
    /// Other hosts are taken to name their adapters as this one does.
    pub host_words: HostWords,
    pub placeholders: Vec<String>,
    pub ignored: Ignored,
    /// The hosts of `--expect`.
    pub expected: Option<Expected>,
    /// The hosts of `audit HOST...`. The report is then about these alone.
    pub selected: Option<Expected>,
    pub node_name_map: NodeNameMap,
    /// Whether an adapter with no problem is listed too.
    pub lists_all: bool,
    pub own_hostname: Text,
    pub own_adapters: HashSet<Guid>,
}

impl Default for Criteria {
    fn default() -> Criteria {
        Criteria {
            host_words: HostWords::new(&Rules::default()),
            placeholders: Vec::new(),
            ignored: Ignored::default(),
            expected: None,
            selected: None,
            node_name_map: NodeNameMap::default(),
            lists_all: false,
            own_hostname: Text::default(),
            own_adapters: HashSet::new(),
        }
    }
}

impl Criteria {
    /// The host that a name identifies, spelt as in the user's list if it is in one.
    pub fn host_of(&self, name: &Text) -> Option<String> {
        if quality::is_nameless(name, &self.placeholders) { None } else { self.host_in(name) }
    }

    /// The same for a name that is known to identify one.
    pub(super) fn host_in(&self, name: &Text) -> Option<String> {
        let text = name.to_string_lossy();
        let first = quality::host_words(&text).next()?;
        // A name of another format may fit ours by chance, as `mlx5_0 gpu7` fits `%h %d`.
        let is_host = |&host: &&str| host == first || quality::host_words(host).eq([host]);
        let likeliest = self.host_words.host_in(&text).filter(is_host).unwrap_or(first);
        let listed = self
            .lists()
            .find_map(|list| quality::host_words(&text).chain([likeliest]).find_map(|word| list.publisher_of(word)));
        Some(listed.unwrap_or(likeliest).to_owned())
    }

    pub fn lists(&self) -> impl Iterator<Item = &Expected> {
        self.expected.iter().chain(&self.selected)
    }

    /// Whether the report covers that host's adapters.
    pub fn covers(&self, host: Option<&str>) -> bool {
        self.selected.as_ref().is_none_or(|selected| host.is_some_and(|host| selected.has(host)))
    }
}
