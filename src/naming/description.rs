//! A description that is fit to write to a card.

use std::fmt;

use crate::model::{Printable, Text};

/// The field has 64 bytes. The last stays NUL, as C readers expect and Omni-Path enforces.
pub const MAX_BYTES: usize = 63;

/// UTF-8 of 1 to [`MAX_BYTES`] bytes, with no control character.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Description(String);

impl Description {
    pub fn new(text: impl Into<String>) -> Option<Description> {
        let text = text.into();
        let is_valid = (1..=MAX_BYTES).contains(&text.len()) && !text.chars().any(char::is_control);
        is_valid.then_some(Description(text))
    }

    pub fn to_text(&self) -> Text {
        Text::new(&self.0)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn matches(&self, text: &Text) -> bool {
        self.0.as_bytes() == text.as_bytes()
    }
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Printable(&self.0).fmt(f)
    }
}

/// Other text that reads the same: with a blank at its end, or short of its last byte if the field is full.
pub fn harmless_variant(text: &Text) -> Text {
    match text.as_bytes().split_at_checked(MAX_BYTES) {
        Some((start, [_, ..])) => Text::new(start),
        _ => Text::new([text.as_bytes(), b" "].concat()),
    }
}
