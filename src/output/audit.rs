//! The audit for people: a summary, each fabric's counts, the adapters by switch, and then what to do.

use std::collections::BinaryHeap;
use std::fmt::{self, Display, Write};

use super::advice::count;
use super::audit_advice;
use super::table::{WIDTH, hanging, paragraph, place};
use crate::analysis::audit::Audit;
use crate::analysis::fabric::{Fabric, Finding, Place};
use crate::analysis::host_list::fold;
use crate::analysis::inventory::Inventory;
use crate::model::{Exit, Printable, cut};

/// Enough for `unprintable,quotes`. A longer cell moves only its own row's name.
const WIDEST_PROBLEMS: usize = 18;
/// Leaves room on a line for the range that passes it.
const LONGEST_HOST_LIST: usize = 60;

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&place(&self.device, self.port))
    }
}

impl Display for Audit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        paragraph(f, &summary(self))?;
        self.fabrics.iter().try_for_each(|fabric| counts(f, fabric))?;
        unaudited(self).iter().try_for_each(|line| paragraph(f, line))?;
        self.inventory.iter().try_for_each(|inventory| lacking_hosts(f, inventory))?;
        for fabric in self.fabrics.iter().filter(|fabric| !fabric.findings.is_empty()) {
            writeln!(f)?;
            paragraph(f, &format!("{}:", title(fabric)))?;
            table(f, &fabric.findings)?;
        }
        let advice = audit_advice::next_steps(self);
        let width = advice.iter().map(|(topic, _)| topic.len() + 2).max().unwrap_or(0);
        if !advice.is_empty() {
            writeln!(f)?;
        }
        advice.iter().try_for_each(|(topic, step)| hanging(f, &format!("{topic:width$}"), &" ".repeat(width), step))
    }
}

fn summary(audit: &Audit) -> String {
    let total = |number: fn(&Fabric) -> usize| audit.fabrics.iter().map(number).sum::<usize>();
    let mut parts = vec![match (audit.fabrics.len(), audit.unaudited.len()) {
        (0, 0) => "no fabric to audit: this host has no InfiniBand link that is up".to_owned(),
        (0, _) => "no fabric could be audited".to_owned(),
        (fabrics, _) => format!(
            "{} among {} on {}",
            count(total(|fabric| fabric.bad_names), "bad name"),
            count(total(|fabric| fabric.adapters), "adapter"),
            count(fabrics, "fabric")
        ),
    }];
    if let Some(Inventory { verdict, expected, missing, short, .. }) = &audit.inventory {
        let hosts = count(*expected, "host");
        parts.push(match verdict {
            Exit::Right => format!("{expected} of {hosts} found"),
            Exit::Wrong => format!("of {hosts}, {} missing and {} short", missing.len(), short.len()),
            _ => format!("{} of {hosts} unverified", missing.len() + short.len()),
        });
    }
    let is_unverified = |fabric: &Fabric| fabric.verdict() == Exit::Unverified || fabric.error.is_some();
    if audit.fabrics.iter().any(is_unverified) || !audit.fabrics.is_empty() && !audit.unaudited.is_empty() {
        parts.push("incomplete".to_owned());
    }
    parts.join("; ")
}

pub(super) fn title(fabric: &Fabric) -> String {
    format!("fabric of {}", list(&fabric.ports, ", "))
}

fn counts(f: &mut impl Write, fabric: &Fabric) -> fmt::Result {
    let Fabric { bad_names, adapters, .. } = fabric;
    paragraph(f, &format!("{}: bad names on {bad_names} of {}", title(fabric), count(*adapters, "adapter")))?;
    let mut lines = Vec::new();
    if !fabric.counts.is_empty() {
        lines.push(list(fabric.counts.iter().map(|(problem, count)| format!("{count} {problem}")), ", "));
    }
    lines.extend(fabric.error.iter().map(|error| format!("unverified: {error}")));
    lines.extend(fabric.notes.iter().map(|note| format!("note: {note}")));
    lines.iter().try_for_each(|line| hanging(f, "  ", "    ", line))
}

/// Ports with one cause share one line.
pub(super) fn unaudited(audit: &Audit) -> Vec<String> {
    let mut lines = Vec::new();
    for (index, first) in audit.unaudited.iter().enumerate() {
        if audit.unaudited[..index].iter().all(|earlier| earlier.error != first.error) {
            let places = audit.unaudited.iter().filter(|port| port.error == first.error).map(|port| &port.place);
            lines.push(format!("{}: cannot audit: {}", list(places, ", "), first.error));
        }
    }
    lines
}

fn lacking_hosts(f: &mut impl Write, inventory: &Inventory) -> fmt::Result {
    let usual = inventory.usual_adapters;
    for adapters in 0..usual.max(1) {
        let hosts: Vec<&str> = match adapters {
            0 => inventory.missing.iter().map(String::as_str).collect(),
            _ => inventory.short.iter().filter(|short| short.adapters == adapters).map(|short| &*short.host).collect(),
        };
        if hosts.is_empty() {
            continue;
        }
        let heading = match (adapters, inventory.verdict) {
            (0, Exit::Wrong) => "missing".to_owned(),
            (0, _) => "not seen".to_owned(),
            (_, Exit::Wrong) => format!("short, with {adapters} of the usual {usual} adapters"),
            _ => format!("seen with {adapters} of the usual {usual} adapters"),
        };
        paragraph(f, &format!("{heading}: {}", fold(&hosts, LONGEST_HOST_LIST).join(" ")))?;
    }
    Ok(())
}

/// By switch and port, as someone at the rack needs it. The name comes last, where it cannot pass for another column.
fn table(f: &mut impl Write, findings: &[Finding]) -> fmt::Result {
    let switch_of = |finding: &Finding| finding.peer.as_ref().map(|peer| peer.lid);
    let mut places = BinaryHeap::new();
    for (index, finding) in findings.iter().enumerate() {
        places.push((switch_of(finding), finding.peer.as_ref().map(|peer| peer.port), index));
    }
    let widest = findings.iter().map(|finding| problems(finding).len()).max().unwrap_or(0);
    let width = widest.clamp("PROBLEM".len(), WIDEST_PROBLEMS);
    writeln!(f, "  PORT  LID    GUID                {:width$}  NAME", "PROBLEM")?;
    let mut last_switch = None;
    for (.., index) in places.into_sorted_vec() {
        let finding = &findings[index];
        if last_switch.replace(switch_of(finding)) != Some(switch_of(finding)) {
            match &finding.peer {
                // With the LID, since unmanaged switches all have the same name.
                Some(peer) => named(f, &format!("cabled to LID {}, ", peer.lid), &peer.name)?,
                None => writeln!(f, "cable unknown")?,
            }
        }
        let port = finding.peer.as_ref().map_or("-".to_owned(), |peer| peer.port.to_string());
        let cells = format!("  {port:4}  {:<5}  {}  {:width$}  ", finding.lid, finding.guid, problems(finding));
        named(f, &cells, &finding.name)?;
        if let Some(own_name) = &finding.own_name {
            named(f, "        but the node says ", own_name)?;
        }
    }
    Ok(())
}

fn problems(finding: &Finding) -> String {
    match finding.problems.as_slice() {
        [] if finding.ignored => "ignored".to_owned(),
        [] => "-".to_owned(),
        problems => list(problems, ","),
    }
}

/// A name that does not fit goes whole on further lines. No character is wider than it has bytes.
fn named(f: &mut impl Write, before: &str, name: &str) -> fmt::Result {
    const INDENT: &str = "        ";
    let quoted = format!("\"{}\"", Printable(name));
    if before.len() + quoted.len() <= WIDTH {
        return writeln!(f, "{before}{quoted}");
    }
    writeln!(f, "{}", before.trim_end())?;
    let mut rest = quoted.as_str();
    while !rest.is_empty() {
        let line = cut(rest, WIDTH - INDENT.len());
        writeln!(f, "{INDENT}{line}")?;
        rest = &rest[line.len()..];
    }
    Ok(())
}

fn list(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}
