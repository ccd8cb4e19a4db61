//! The format language: `%h %d` and its kin.

use std::fmt;

use serde::Deserialize;

/// Sixteen times what a name holds.
pub const LONGEST_FORMAT: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    Literal(String),
    /// `%h`: the hostname up to its first dot.
    Host,
    /// `%H`
    FullHost,
    /// `%d`
    Device,
    /// `%n`: openibd's number for the device.
    Number,
    /// `%g`
    Guid,
    /// `%p`
    PciAddress,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Format(Vec<Piece>);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    #[error("%% is not a format code (only a systemd unit needs its % doubled)")]
    DoubledPercent,
    #[error("%{} is not a format code (the codes are %h, %H, %d, %n, %g and %p)", .0.escape_debug())]
    UnknownCode(char),
    #[error("the format ends in a lone %")]
    LonePercent,
    #[error("the format holds the control character {0:?}")]
    Control(char),
    #[error("the format is blank")]
    Blank,
    #[error("the format is longer than {LONGEST_FORMAT} bytes")]
    TooLong,
}

impl Format {
    /// Reads a format as rdma-ndd does, dropping what it does not know, and tells the first flaw.
    pub fn lenient(text: &str) -> (Format, Option<FormatError>) {
        if text.len() > LONGEST_FORMAT {
            return (Format(Vec::new()), Some(FormatError::TooLong));
        }
        let mut pieces = Vec::new();
        let mut flaws = Vec::from_iter(text.chars().find(|c| c.is_control()).map(FormatError::Control));
        let mut characters = text.trim_matches(char::is_control).chars();
        while let Some(character) = characters.next() {
            if character == '%' {
                match code(characters.next()) {
                    Ok(piece) => pieces.push(piece),
                    Err(flaw) => flaws.push(flaw),
                }
                continue;
            }
            // A tab or a newline between words still parts them.
            let character = if character.is_control() { ' ' } else { character };
            match pieces.last_mut() {
                Some(Piece::Literal(literal)) => literal.push(character),
                _ => pieces.push(Piece::Literal(character.into())),
            }
        }
        if text.trim().is_empty() {
            flaws.push(FormatError::Blank);
        }
        (Format(pieces), flaws.into_iter().next())
    }

    pub fn pieces(&self) -> &[Piece] {
        &self.0
    }

    fn has(&self, piece: &Piece) -> bool {
        self.0.contains(piece)
    }

    pub fn has_number(&self) -> bool {
        self.has(&Piece::Number)
    }

    pub fn needs_host(&self) -> bool {
        self.has(&Piece::Host) || self.has(&Piece::FullHost)
    }
}

fn code(letter: Option<char>) -> Result<Piece, FormatError> {
    match letter.ok_or(FormatError::LonePercent)? {
        'h' => Ok(Piece::Host),
        'H' => Ok(Piece::FullHost),
        'd' => Ok(Piece::Device),
        'n' => Ok(Piece::Number),
        'g' => Ok(Piece::Guid),
        'p' => Ok(Piece::PciAddress),
        '%' => Err(FormatError::DoubledPercent),
        other => Err(FormatError::UnknownCode(other)),
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|piece| {
            f.write_str(match piece {
                Piece::Literal(text) => text,
                Piece::Host => "%h",
                Piece::FullHost => "%H",
                Piece::Device => "%d",
                Piece::Number => "%n",
                Piece::Guid => "%g",
                Piece::PciAddress => "%p",
            })
        })
    }
}

impl Default for Format {
    fn default() -> Format {
        Format::lenient("%h %d").0
    }
}

impl TryFrom<String> for Format {
    type Error = FormatError;

    fn try_from(text: String) -> Result<Format, FormatError> {
        match Format::lenient(&text) {
            (format, None) => Ok(format),
            (_, Some(flaw)) => Err(flaw),
        }
    }
}
