//! The status screen: a summary, what is abnormal in the hardware, the table, the advice, and each card's facts.

use std::fmt::{self, Write};
use std::mem::discriminant;

use super::advice::changes;
use super::errors::Explain;
use super::hardware::abnormalities;
use super::report::{Report, summary};
use super::status_table::{Fabrics, Table};
use super::table::{WIDTH, hanging, paragraph, place};
use crate::engine::{Reason, Row};
use crate::model::Printable;

/// Beside one piece of advice. The table has the rest.
const MOST_PLACES: usize = 12;

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut cards: Vec<_> = self.cards.iter().flatten().map(|card| (abnormalities(card), card)).collect();
        cards.sort_by_key(|(abnormalities, _)| abnormalities.is_empty());
        let (mut head, mut foot) = (String::new(), String::new());
        if !self.rows.is_empty() {
            paragraph(&mut head, &summary(&self.rows))?;
        }
        each_once(&mut head, cards.iter().flat_map(|(abnormalities, _)| abnormalities.clone()))?;
        let fabrics = Fabrics::of(self);
        fabrics.legend(&mut foot)?;
        each_once(&mut foot, self.rows.iter().filter_map(|row| Some((place_of(row), changes(self.actions(row)?)?))))?;
        each_once(&mut foot, self.shared_advice())?;
        self.notes.iter().try_for_each(|note| paragraph(&mut foot, &format!("note: {}", note.explain())))?;
        let mut parts = vec![head, Table { report: self, fabrics }.fitted()?, foot];
        parts.extend(cards.iter().map(|(_, card)| card.to_string()));
        parts.retain(|part| !part.is_empty());
        f.write_str(&parts.join("\n"))
    }
}

impl Report {
    /// Ports whose advice differs only in its counts and times get the first one's.
    fn shared_advice(&self) -> Vec<(String, String)> {
        let is_alike = |a: &Row, b: &Row| match (&a.reason, &b.reason) {
            (Some(Reason::Notifying { traps: ours, .. }), Some(Reason::Notifying { traps: theirs, .. })) => {
                (*ours == 0) == (*theirs == 0)
            }
            (Some(ours @ Reason::WaitsToAsk(_)), Some(theirs)) => {
                a.verdict == b.verdict && discriminant(ours) == discriminant(theirs)
            }
            _ => false,
        };
        let advice = |row: &Row| self.advice(self.rows.iter().find(|first| is_alike(row, first)).unwrap_or(row));
        self.rows
            .iter()
            .filter(|row| row.reason.is_some())
            .filter_map(|row| Some((place_of(row), advice(row)?)))
            .collect()
    }
}

fn place_of(row: &Row) -> String {
    place(&row.device.to_string_lossy(), row.port)
}

/// Takes places and words, and gives each wording once, after all its places.
fn each_once(f: &mut String, items: impl IntoIterator<Item = (String, String)>) -> fmt::Result {
    let mut groups = Vec::<(Vec<String>, String)>::new();
    for (place, words) in items {
        match groups.iter_mut().find(|(_, known)| *known == words) {
            Some((places, _)) => places.push(place),
            None => groups.push((vec![place], words)),
        }
    }
    for (mut places, words) in groups {
        if places.len() > MOST_PLACES {
            let others = places.split_off(MOST_PLACES - 1).len();
            places.push(format!("and {others} more"));
        }
        let line = format!("{}: {}", places.join(", "), Printable(&words));
        if line.chars().count() <= WIDTH {
            writeln!(f, "{line}")?;
            continue;
        }
        let per_line = (WIDTH / places.iter().map(|place| place.chars().count() + 2).max().unwrap_or(1)).max(1);
        let lines: Vec<String> = places.chunks(per_line).map(|places| places.join(", ")).collect();
        writeln!(f, "{}:", lines.join(",\n"))?;
        hanging(f, "  ", "  ", &words)?;
    }
    Ok(())
}
