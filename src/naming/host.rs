//! Telling a machine's name from a placeholder.

use serde::{Deserialize, Serialize};

/// A name that is fit to publish.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Host(String);

impl Host {
    /// `None` if `name` is a placeholder: a well-known one, or one of `placeholders`.
    pub fn real(name: &str, placeholders: &[String]) -> Option<Host> {
        // rdma-ndd stops at a newline too.
        let name = name.trim_start().lines().next()?.trim_end();
        let is_listed = |listed: &String| first_label(listed.trim()).eq_ignore_ascii_case(first_label(name));
        (!is_placeholder(name) && !placeholders.iter().any(is_listed)).then(|| Host(name.to_owned()))
    }

    pub fn full(&self) -> &str {
        &self.0
    }

    pub fn short(&self) -> &str {
        first_label(&self.0)
    }
}

/// Whether `name` is one that machines have before they are given their own.
pub fn is_placeholder(name: &str) -> bool {
    const PLACEHOLDERS: [&str; 8] =
        ["", "(none)", "localhost", "localhost4", "localhost6", "localhost-live", "ip6-localhost", "ip6-loopback"];
    let label = first_label(name);
    PLACEHOLDERS.iter().any(|placeholder| label.eq_ignore_ascii_case(placeholder))
}

fn first_label(name: &str) -> &str {
    name.split_once('.').map_or(name, |(label, _)| label)
}

/// What a label must be, where a site gives one in place of the hostname.
pub fn is_one_word(label: &str) -> bool {
    !label.contains(|character: char| character.is_whitespace() || character.is_control())
}
