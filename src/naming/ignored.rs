//! The adapters that an audit leaves out, since nobody can rename them.

use std::collections::HashSet;

use serde::Deserialize;

use super::quality::host_words;
use crate::model::{Guid, Text};

/// GUIDs as we print them; whole names and hosts, trimmed and in lower case.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Ignored(HashSet<String>);

impl Ignored {
    pub fn add(&mut self, guid: Guid) {
        self.0.insert(guid.to_string());
    }

    pub fn has(&self, guid: Guid, name: &Text) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let name = name.to_string_lossy();
        let is_listed = |text: &str| self.0.contains(&text.trim().to_ascii_lowercase());
        is_listed(&guid.to_string()) || is_listed(&name) || host_words(&name).next().is_some_and(is_listed)
    }
}

impl TryFrom<Vec<String>> for Ignored {
    type Error = String;

    fn try_from(entries: Vec<String>) -> Result<Ignored, String> {
        let mut ignored = Ignored::default();
        for entry in entries {
            let entry = entry.trim().to_ascii_lowercase();
            match entry.parse::<Guid>() {
                Ok(guid) => ignored.0.insert(guid.to_string()),
                Err(flaw) if entry.starts_with("0x") && !entry.contains(' ') => return Err(format!("{entry}: {flaw}")),
                Err(_) if entry.is_empty() => return Err("an entry is empty; list such an adapter by its GUID".into()),
                Err(_) => ignored.0.insert(entry),
            };
        }
        Ok(ignored)
    }
}
