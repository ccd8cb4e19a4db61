//! The adapters by switch and port, as someone at the rack needs them.

use std::fmt::{self, Write};

use super::ports::list;
use crate::analysis::adapter_port::AdapterPort;
use crate::model::{Printable, cut};
use crate::output::table::WIDTH;

/// Enough for `unprintable,quotes`. A longer cell moves only its own row's name.
const WIDEST_PROBLEMS: usize = 18;
const INDENT: &str = "          ";

/// The name comes last, where it cannot pass for another column.
pub(super) fn by_switch(f: &mut impl Write, findings: &[AdapterPort]) -> fmt::Result {
    let switch_of = |finding: &AdapterPort| finding.peer.as_ref().map(|peer| peer.lid);
    let mut rows: Vec<&AdapterPort> = findings.iter().collect();
    rows.sort_by_key(|finding| finding.peer.as_ref().map(|peer| (peer.lid, peer.port)));
    let widest = findings.iter().map(|finding| problems(finding).len()).max().unwrap_or(0);
    let width = widest.clamp("PROBLEM".len(), WIDEST_PROBLEMS);
    writeln!(f, "  SWITCH  ADAPTER")?;
    writeln!(f, "  PORT    LID    GUID                {:width$}  NAME", "PROBLEM")?;
    for rows in rows.chunk_by(|a, b| switch_of(a) == switch_of(b)) {
        match &rows[0].peer {
            // With the GUID, since unmanaged switches all have the same name.
            Some(peer) => named(f, &format!("cabled to {}, LID {}, ", peer.guid, peer.lid), &peer.name)?,
            None => writeln!(f, "cable unknown")?,
        }
        rows.iter().try_for_each(|finding| row(f, finding, width))?;
    }
    Ok(())
}

fn row(f: &mut impl Write, finding: &AdapterPort, width: usize) -> fmt::Result {
    let port = finding.peer.as_ref().map_or("-".to_owned(), |peer| peer.port.to_string());
    let cells = format!("  {port:6}  {:<5}  {}  {:width$}  ", finding.lid, finding.guid, problems(finding));
    named(f, &cells, &finding.name)?;
    if let Some(own_name) = &finding.own_name {
        named(f, &format!("{INDENT}but the node says "), own_name)?;
    }
    if let Some(host) = &finding.probable_host {
        writeln!(f, "{INDENT}probably {}", Printable(host))?;
    }
    if let Some(mapped_name) = &finding.mapped_name {
        named(f, &format!("{INDENT}the map says that it was "), mapped_name)?;
    }
    Ok(())
}

fn problems(finding: &AdapterPort) -> String {
    match finding.problems.as_slice() {
        [] if finding.ignored => "ignored".to_owned(),
        [] => "-".to_owned(),
        problems => list(problems, ","),
    }
}

/// A name that does not fit goes whole on further lines. No character is wider than it has bytes.
fn named(f: &mut impl Write, before: &str, name: &str) -> fmt::Result {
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
