//! What all tables share.

use std::fmt;

use crate::analysis::peer::Peer;
use crate::model::{PortNumber, Printable};

/// The most columns that a line takes, unless one word is wider.
pub const WIDTH: usize = 100;

/// Text folded to fit, with its further lines indented. It is escaped here.
pub fn paragraph(f: &mut impl fmt::Write, text: &str) -> fmt::Result {
    hanging(f, "", "  ", text)
}

/// The same, with what begins the first line and what begins the others.
pub fn hanging(f: &mut impl fmt::Write, first: &str, further: &str, text: &str) -> fmt::Result {
    let mut line = first.to_owned();
    for (index, word) in Printable(text).to_string().split(' ').enumerate() {
        if index == 0 {
            line += word;
        } else if line.chars().count() + 1 + word.chars().count() > WIDTH {
            writeln!(f, "{line}")?;
            line = format!("{further}{word}");
        } else {
            line = format!("{line} {word}");
        }
    }
    writeln!(f, "{line}")
}

/// Lines of cells, with each column as wide as its widest cell. An empty column takes no room. Cells are escaped here.
pub fn columns<const N: usize>(f: &mut impl fmt::Write, lines: &[[String; N]]) -> fmt::Result {
    let lines: Vec<[String; N]> =
        lines.iter().map(|line| line.each_ref().map(|cell| Printable(cell).to_string())).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0));
    lines.iter().try_for_each(|line| {
        let cells = line.iter().zip(widths).filter(|&(_, width)| width > 0);
        let padded: String = cells.map(|(cell, width)| format!("{cell:width$}  ")).collect();
        writeln!(f, "{}", padded.trim_end())
    })
}

/// As in `mlx5_0 port 1`, escaped.
pub fn place(device: &str, port: Option<PortNumber>) -> String {
    match port {
        Some(port) => format!("{} port {port}", Printable(device)),
        None => Printable(device).to_string(),
    }
}

impl fmt::Display for Peer {
    /// With the LID, since unmanaged switches all have the same name.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\" (LID {}) port {}", Printable(&self.name), self.lid, self.port)
    }
}
