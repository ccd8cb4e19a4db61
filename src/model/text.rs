//! Bytes that someone else chose, and how to show them safely.

use std::borrow::Cow;
use std::ffi::CStr;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A name as a card, an SM or the kernel holds it: any bytes but NUL. It displays escaped.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "Bytewise", into = "Bytewise")]
pub struct Text(Arc<[u8]>);

impl Text {
    /// The bytes up to the first NUL, which is where every reader of the fabric stops.
    pub fn new(bytes: impl AsRef<[u8]>) -> Text {
        let bytes = bytes.as_ref();
        Text(CStr::from_bytes_until_nul(bytes).map_or(bytes, CStr::to_bytes).into())
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// By length first, so that mlx5_2 comes before mlx5_10.
    pub fn natural_order(&self) -> (usize, &Text) {
        (self.0.len(), self)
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
        Bytewise(text.0.iter().copied().map(char::from).collect())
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
        let mut rest = self.0;
        loop {
            let (plain, others) = rest.split_at(rest.bytes().take_while(|byte| matches!(byte, b' '..=b'~')).count());
            f.write_str(plain)?;
            let mut others = others.chars();
            let Some(character) = others.next() else { return Ok(()) };
            character.escape_debug().fmt(f)?;
            rest = others.as_str();
        }
    }
}
