//! The status table.

use std::fmt;

use super::{Report, Row};
use crate::text::Printable;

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

/// A copy is spelt out only where it differs, so that trouble stands out.
fn cells(row: &Row) -> [String; 6] {
    let copy = |text: Option<&String>, source: Option<&String>| match text {
        None => "-".to_owned(),
        Some(_) if text == source => "same".to_owned(),
        Some(text) => format!("\"{text}\""),
    };
    [
        row.device.clone(),
        row.port.map_or("-".to_owned(), |port| port.to_string()),
        row.verdict.to_string(),
        copy(row.wanted.as_ref(), None),
        copy(Some(&row.card), row.wanted.as_ref()),
        copy(row.sm.as_ref(), row.wanted.as_ref()),
    ]
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut remarks = Vec::new();
        // Ports with one cause share one line.
        let advised: Vec<&Row> = self.ports.iter().filter(|row| row.advice.is_some()).collect();
        for rows in advised.chunk_by(|a, b| a.advice == b.advice) {
            let places: Vec<String> = rows.iter().map(|row| row.place()).collect();
            let advice = rows.iter().find_map(|row| row.advice.as_deref()).unwrap_or_default();
            remarks.push(format!("{}: {}", places.join(", "), Printable(advice)));
        }
        remarks.extend(self.notes.iter().map(|note| format!("note: {}", Printable(note))));
        if !self.ports.is_empty() {
            let heading = ["DEVICE", "PORT", "VERDICT", "WANTED", "CARD", "SM"].map(str::to_owned);
            columns(f, &[heading].into_iter().chain(self.ports.iter().map(cells)).collect::<Vec<_>>())?;
            if !remarks.is_empty() {
                writeln!(f)?;
            }
        }
        remarks.iter().try_for_each(|remark| writeln!(f, "{remark}"))?;
        self.cards.iter().flatten().try_for_each(|card| write!(f, "\n{card}"))
    }
}
