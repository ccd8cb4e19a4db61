//! Bytes that someone else chose, and how to show them safely.

use std::borrow::Cow;
use std::fmt::{self, Write};

use serde::{Deserialize, Serialize};

/// A name as a card, an SM or the kernel holds it: any bytes but NUL. It displays escaped.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "Bytewise", into = "Bytewise")]
pub struct Text(Vec<u8>);

impl Text {
    /// The bytes up to the first NUL, which is where every reader of the fabric stops.
    pub fn new(bytes: impl AsRef<[u8]>) -> Text {
        let until_nul = bytes.as_ref().iter().take_while(|&&byte| byte != 0);
        Text(until_nul.copied().collect())
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// Not escaped: for formats that do their own escaping.
    pub fn to_string_lossy(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.0)
    }
}

/// A character for each byte, which carries any text whole between our own processes.
#[derive(Serialize, Deserialize)]
struct Bytewise(String);

impl From<Text> for Bytewise {
    fn from(text: Text) -> Bytewise {
        Bytewise(text.0.into_iter().map(char::from).collect())
    }
}

impl From<Bytewise> for Text {
    fn from(Bytewise(characters): Bytewise) -> Text {
        Text::new(characters.chars().map(|character| character as u8).collect::<Vec<u8>>())
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Printable(&self.to_string_lossy()).fmt(f)
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{self}\"")
    }
}

/// The start of `text`, in at most `bytes`.
pub fn cut(text: &str, bytes: usize) -> &str {
    (0..=bytes.min(text.len())).rev().find_map(|end| text.get(..end)).unwrap_or_default()
}

/// Displays a string on one line, with everything that a terminal would obey or hide escaped.
pub struct Printable<'a>(pub &'a str);

impl fmt::Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '"' | '\'' | '\\' => f.write_char(character),
            _ => write!(f, "{}", character.escape_debug()),
        })
    }
}
