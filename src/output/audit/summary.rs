//! The audit for people: a summary, each fabric's counts, the adapters by switch, and then what to do.

use std::fmt::{self, Display, Write};

use super::ports::{self, list, title};
use super::{advice, inventory, table};
use crate::analysis::audit::{Audit, LeftOutCause};
use crate::analysis::fabric::{Fabric, FabricNote};
use crate::model::Exit;
use crate::output::advice::count;
use crate::output::table::{hanging, paragraph};

impl Display for Audit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        paragraph(f, &summary(self))?;
        self.fabrics.iter().try_for_each(|fabric| counts(f, fabric, self.lists_all))?;
        let left_out = |cause| ports::left_out(&self.unread, cause);
        let mut lines = ports::unaudited(&self.unread);
        lines.extend([LeftOutCause::BoardSubnet, LeftOutCause::Excluded].into_iter().filter_map(left_out));
        if let Some(inventory) = &self.inventory {
            lines.extend(inventory::lines(inventory));
            lines.extend(left_out(LeftOutCause::NeverLinked).filter(|_| !inventory.missing.is_empty()));
        }
        lines.iter().try_for_each(|line| paragraph(f, line))?;
        for fabric in self.fabrics.iter().filter(|fabric| !fabric.findings.is_empty()) {
            writeln!(f)?;
            paragraph(f, &format!("{}:", title(fabric)))?;
            table::by_switch(f, &fabric.findings)?;
        }
        let advice = advice::next_steps(self);
        let width = advice.iter().map(|(topic, _)| topic.len() + 2).max().unwrap_or(0);
        if !advice.is_empty() {
            writeln!(f)?;
        }
        advice.iter().try_for_each(|(topic, step)| hanging(f, &format!("{topic:width$}"), &" ".repeat(width), step))
    }
}

fn summary(audit: &Audit) -> String {
    let total = |number: fn(&Fabric) -> usize| audit.fabrics.iter().map(number).sum::<usize>();
    let has_unaudited = !audit.unread.unaudited.is_empty();
    let mut parts = vec![match audit.fabrics.len() {
        0 if has_unaudited => "no fabric could be audited".to_owned(),
        0 if audit.unread.left_out.iter().any(|port| port.cause != LeftOutCause::NeverLinked) => {
            "no fabric to audit".to_owned()
        }
        0 => "no fabric to audit: found no InfiniBand link that is up".to_owned(),
        fabrics => format!(
            "{} among {} on {}",
            count(total(|fabric| fabric.bad_names), "bad name"),
            count(total(|fabric| fabric.adapters), "adapter"),
            count(fabrics, "fabric")
        ),
    }];
    parts.extend(audit.inventory.as_ref().map(inventory::summary));
    let is_unverified = |fabric: &Fabric| fabric.verdict() == Exit::Unverified || fabric.error.is_some();
    if audit.fabrics.iter().any(is_unverified) || !audit.fabrics.is_empty() && has_unaudited {
        parts.push("incomplete".to_owned());
    }
    parts.join("; ")
}

fn counts(f: &mut impl Write, fabric: &Fabric, lists_all: bool) -> fmt::Result {
    let Fabric { bad_names, adapters, .. } = fabric;
    paragraph(f, &format!("{}: bad names on {bad_names} of {}", title(fabric), count(*adapters, "adapter")))?;
    let mut lines = Vec::new();
    if !fabric.counts.is_empty() {
        lines.push(list(fabric.counts.iter().map(|(problem, count)| format!("{count} {problem}")), ", "));
    }
    lines.extend(fabric.error.iter().map(|error| format!("unverified: {error}")));
    // A mixed fleet stays mixed, and need not hear of it on every run.
    let notes = fabric.notes.iter().filter(|note| lists_all || !matches!(note, FabricNote::MixedStyles { .. }));
    lines.extend(notes.map(|note| format!("note: {note}")));
    lines.iter().try_for_each(|line| hanging(f, "  ", "    ", line))
}
