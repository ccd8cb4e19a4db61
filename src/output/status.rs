//! The status table.

use std::fmt;

use super::errors::{Explain, span};
use super::report::{Report, Source};
use super::table::{columns, place};
use crate::engine::Row;
use crate::model::{Printable, Text};

/// A copy is spelt out only where it differs, so that trouble stands out.
fn cells(report: &Report, row: &Row) -> [String; 7] {
    let copy = |text: &Option<Text>, source: &Option<Text>| match text {
        None => "-".to_owned(),
        Some(_) if text == source => "same".to_owned(),
        Some(text) => format!("\"{}\"", text.to_string_lossy()),
    };
    [
        row.device.to_string_lossy().into_owned(),
        row.port.map_or("-".to_owned(), |port| port.to_string()),
        row.verdict.to_string(),
        copy(&row.wanted, &None),
        copy(&row.card, &row.wanted),
        copy(&row.sm, &row.wanted),
        report.age(row).map(span).unwrap_or_default(),
    ]
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut remarks = Vec::new();
        // Ports with one cause share one line.
        let advised: Vec<(&Row, String)> = self.rows.iter().filter_map(|row| Some((row, self.advice(row)?))).collect();
        for rows in advised.chunk_by(|(_, a), (_, b)| a == b) {
            let places: Vec<String> =
                rows.iter().map(|(row, _)| place(&row.device.to_string_lossy(), row.port)).collect();
            remarks.push(format!("{}: {}", places.join(", "), Printable(&rows[0].1)));
        }
        remarks.extend(self.remarks.iter().map(|remark| format!("note: {}", Printable(&remark.explain()))));
        if !self.rows.is_empty() {
            let age = if matches!(self.source, Source::Daemon(_)) { "AGE" } else { "" };
            let mut lines = vec![["DEVICE", "PORT", "VERDICT", "WANTED", "CARD", "SM", age].map(str::to_owned)];
            lines.extend(self.rows.iter().map(|row| cells(self, row)));
            columns(f, &lines)?;
            if !remarks.is_empty() {
                writeln!(f)?;
            }
        }
        remarks.iter().try_for_each(|remark| writeln!(f, "{remark}"))?;
        self.cards.iter().flatten().try_for_each(|card| write!(f, "\n{card}"))
    }
}
