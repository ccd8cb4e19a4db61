//! What all tables share.

use std::fmt;

use crate::analysis::peer::Peer;
use crate::model::{PortNumber, Printable};

/// Lines of cells, with each column as wide as its widest cell. Cells are escaped here.
pub fn columns<const N: usize>(f: &mut impl fmt::Write, lines: &[[String; N]]) -> fmt::Result {
    let lines: Vec<[String; N]> =
        lines.iter().map(|line| line.each_ref().map(|cell| Printable(cell).to_string())).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0));
    lines.iter().try_for_each(|line| {
        let padded: String = line.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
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
