//! The table of ports, and the fabrics that it tells apart.

use std::fmt::{self, Write};

use super::errors::span;
use super::report::{Report, Source};
use super::table::{WIDTH, columns};
use crate::engine::{Row, Verdict};
use crate::model::{Exit, Guid, Lid, Text};

/// The SMs that the ports have, in order of appearance; none, unless there are several to tell apart.
pub struct Fabrics(Vec<(Lid, Option<Guid>)>);

impl Fabrics {
    pub fn of(report: &Report) -> Fabrics {
        let mut sms = Vec::new();
        for sm in report.rows.iter().filter_map(|row| sm_of(report, row)) {
            if !sms.contains(&sm) {
                sms.push(sm);
            }
        }
        if sms.len() < 2 {
            return Fabrics(Vec::new());
        }
        // A port whose SM has not said who it is may well be on one of the others' fabrics.
        if sms.iter().any(|(_, guid)| guid.is_some()) {
            sms.retain(|(_, guid)| guid.is_some());
        }
        Fabrics(sms)
    }

    fn number(&self, report: &Report, row: &Row) -> String {
        let Some(own) = sm_of(report, row) else { return "-".to_owned() };
        self.0.iter().position(|sm| *sm == own).map_or("?".to_owned(), |index| (index + 1).to_string())
    }

    pub fn legend(&self, f: &mut String) -> fmt::Result {
        self.0.iter().zip(1..).try_for_each(|((lid, guid), number)| match guid {
            Some(guid) => writeln!(f, "fabric {number}: its SM is {guid}, at LID {lid}"),
            None => {
                writeln!(f, "fabric {number}: its SM is at LID {lid}, which other fabrics' may be too")
            }
        })
    }
}

/// A virtual port's SM is never asked who it is, and would look like a fabric of its own.
fn sm_of(report: &Report, row: &Row) -> Option<(Lid, Option<Guid>)> {
    let attachment = row.attachment.filter(|_| row.verdict != Verdict::Virtual)?;
    Some((attachment.sm_lid, report.sm_guids.get(&(row.id, row.port?)).copied()))
}

/// Which names leave their columns, for lines of their own under the row.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Spill {
    Nothing,
    Copies,
    All,
}

pub struct Table<'a> {
    pub report: &'a Report,
    pub fabrics: Fabrics,
}

impl Table<'_> {
    pub fn fitted(&self) -> Result<String, fmt::Error> {
        if self.report.rows.is_empty() {
            return Ok(String::new());
        }
        for spill in [Spill::Nothing, Spill::Copies] {
            let (text, width) = self.lay_out(spill)?;
            if width <= WIDTH {
                return Ok(text);
            }
        }
        Ok(self.lay_out(Spill::All)?.0)
    }

    /// With the width of its columns.
    fn lay_out(&self, spill: Spill) -> Result<(String, usize), fmt::Error> {
        let fabric = if self.fabrics.0.is_empty() { "" } else { "FABRIC" };
        let wanted = if spill == Spill::All { "" } else { "WANTED" };
        let age = if matches!(self.report.source, Source::Daemon(_)) { "AGE" } else { "" };
        let heading = ["DEVICE", "PORT", fabric, "VERDICT", wanted, "CARD", "SM", age].map(str::to_owned);
        let (mut lines, mut spilt) = (vec![heading], vec![String::new()]);
        let mut rows: Vec<_> = self.report.rows.iter().collect();
        rows.sort_by_key(|row| row.verdict == Verdict::SubDevice);
        for row in rows {
            let (cells, below) = self.cells(row, spill);
            lines.push(cells);
            spilt.push(below);
        }
        let mut grid = String::new();
        columns(&mut grid, &lines)?;
        let width = grid.lines().map(|line| line.chars().count()).max().unwrap_or(0);
        Ok((grid.lines().zip(spilt).map(|(line, below)| format!("{line}\n{below}")).collect(), width))
    }

    /// A copy is spelt out only where it differs, so that trouble stands out.
    fn cells(&self, row: &Row, spill: Spill) -> ([String; 8], String) {
        let mut below = String::new();
        let mut cell = |label: &str, text: &Option<Text>, is_spilt: bool, stand_in: &str| match text {
            Some(text) if is_spilt => {
                below += &format!("  {label:6}  \"{text}\"\n");
                stand_in.to_owned()
            }
            Some(text) => format!("\"{}\"", text.to_string_lossy()),
            None => "-".to_owned(),
        };
        let wanted = cell("wanted", &row.wanted, spill == Spill::All, "");
        let [card, sm] = [("card", &row.card), ("SM", &row.sm)].map(|(label, text)| match text {
            Some(_) if *text == row.wanted => "same".to_owned(),
            // A line of its own would make it look like a fault.
            Some(_) if spill != Spill::Nothing && row.wanted.is_none() && row.verdict.exit() == Exit::Right => {
                "kept".to_owned()
            }
            _ => cell(label, text, spill != Spill::Nothing, "other"),
        });
        let cells = [
            row.device.to_string_lossy().into_owned(),
            row.port.map_or("-".to_owned(), |port| port.to_string()),
            if self.fabrics.0.is_empty() { String::new() } else { self.fabrics.number(self.report, row) },
            row.verdict.to_string(),
            if spill == Spill::All { String::new() } else { wanted },
            card,
            sm,
            self.report.age(row).map(span).unwrap_or_default(),
        ];
        (cells, below)
    }
}
