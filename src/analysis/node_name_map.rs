//! The node-name-map of infiniband-diags and OpenSM: lines of a node's GUID and its name.

use std::collections::HashMap;

use crate::model::Guid;

#[derive(Debug, Default)]
pub struct NodeNameMap(HashMap<Guid, String>);

/// A line that starts with something else than a GUID.
#[derive(Debug, PartialEq, Eq)]
pub struct MapError {
    pub line: usize,
    pub word: String,
}

impl NodeNameMap {
    /// As in infiniband-diags, quotes are optional, a `#` ends a name even between them, and a GUID's first name counts.
    pub fn parse(text: &str) -> Result<NodeNameMap, MapError> {
        const QUOTES: [char; 3] = ['"', '“', '”'];
        let mut names = HashMap::new();
        for (line, text) in super::lines::numbered(text) {
            let entry = super::lines::without_comment(text).trim();
            if entry.is_empty() {
                continue;
            }
            let (word, rest) = entry.split_once(char::is_whitespace).unwrap_or((entry, ""));
            let guid = guid(word).ok_or_else(|| MapError { line, word: word.to_owned() })?;
            let name = rest.trim_start().trim_start_matches(QUOTES).split(QUOTES).next().unwrap_or_default().trim();
            if !name.is_empty() {
                names.entry(guid).or_insert_with(|| name.to_owned());
            }
        }
        Ok(NodeNameMap(names))
    }

    pub fn name_of(&self, guid: Guid) -> Option<&str> {
        self.0.get(&guid).map(String::as_str)
    }
}

/// Hexadecimal or decimal as C reads it, or else as sysfs spells it.
fn guid(word: &str) -> Option<Guid> {
    let number = match word.strip_prefix("0x").or(word.strip_prefix("0X")) {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None if word.starts_with('0') => None,
        None => word.parse().ok(),
    };
    number.map(Guid).or_else(|| word.parse().ok())
}
