//! The audit for people: every fabric's summary, and then every fabric's findings.

use std::fmt::{self, Display};

use super::table::{columns, place};
use crate::analysis::audit::Audit;
use crate::analysis::fabric::{Fabric, Finding, Place};
use crate::model::Printable;
use crate::naming::quality::Problem;

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&place(&self.device, self.port))
    }
}

impl Display for Audit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.fabrics.is_empty() && self.unaudited.is_empty() {
            return writeln!(f, "no fabric to audit: this host has no InfiniBand link that is up");
        }
        self.fabrics.iter().try_for_each(|fabric| summary(f, fabric))?;
        // Ports with one cause share one line.
        for ports in self.unaudited.chunk_by(|a, b| a.error == b.error) {
            let places = list(ports.iter().map(|port| &port.place), ", ");
            writeln!(f, "{places}: cannot audit: {}", Printable(&ports[0].error))?;
        }
        for fabric in self.fabrics.iter().filter(|fabric| !fabric.findings.is_empty()) {
            writeln!(f, "\n{}:", title(fabric))?;
            let heading = ["LID", "GUID", "PROBLEM", "CABLED TO", "NAME"].map(str::to_owned);
            columns(f, &[heading].into_iter().chain(fabric.findings.iter().map(cells)).collect::<Vec<_>>())?;
        }
        Ok(())
    }
}

fn title(fabric: &Fabric) -> String {
    format!("fabric of {}", list(&fabric.ports, ", "))
}

fn summary(f: &mut fmt::Formatter<'_>, fabric: &Fabric) -> fmt::Result {
    let Fabric { bad_names, adapters, .. } = fabric;
    writeln!(f, "{}: bad names on {bad_names} of {adapters} adapters", title(fabric))?;
    let count =
        |(problem, count): (&Problem, _)| [format!("{count:7}"), problem.to_string(), meaning(*problem).to_owned()];
    columns(f, &fabric.counts.iter().map(count).collect::<Vec<_>>())?;
    fabric.error.iter().try_for_each(|error| writeln!(f, "  unverified: {}", Printable(error)))?;
    fabric.notes.iter().try_for_each(|note| writeln!(f, "  note: {}", Printable(note)))
}

/// The name comes last, where it cannot pass for another column.
fn cells(finding: &Finding) -> [String; 5] {
    let own_name = finding.own_name.as_ref().map(|name| format!(", but the node says \"{name}\""));
    [
        finding.lid.to_string(),
        finding.guid.to_string(),
        list(&finding.problems, ","),
        finding.peer.as_ref().map_or("unknown".to_owned(), ToString::to_string),
        format!("\"{}\"{}", finding.name, own_name.unwrap_or_default()),
    ]
}

fn list(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

fn meaning(problem: Problem) -> &'static str {
    match problem {
        Problem::Empty => "the SM holds no name",
        Problem::Factory => "the card's factory text: nothing wrote a name, or the SM missed it",
        Problem::Placeholder => "written before the host had a name of its own",
        Problem::Duplicate => "another adapter has the same name",
        Problem::Unprintable => "control characters, or bytes that are not UTF-8",
        Problem::Quotes => "quotes break readers of ibnetdiscover's output",
        Problem::NotTwoWords => "topograph drops a name that is not two words with one space between",
        Problem::TooLong => "all 64 bytes are used, and many tools cut off the last",
        Problem::Stale => "the node has another name by now; run nodedescd --once on it",
        Problem::Unanswered => "the node did not say its name, so the SM's copy is unverified",
    }
}
