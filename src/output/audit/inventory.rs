//! The lines about the hosts that were expected, and those that were not.

use std::collections::BTreeMap;

use crate::analysis::host_list::fold;
use crate::analysis::inventory::{Inventory, Shortfall};
use crate::model::Exit;
use crate::output::advice::count;

/// Leaves room on a line for the range that passes it.
const LONGEST_HOST_LIST: usize = 60;

pub(super) fn summary(inventory: &Inventory) -> String {
    let Inventory { verdict, expected, missing, short, .. } = inventory;
    let hosts = count(*expected, "host");
    match verdict {
        Exit::Right => format!("{expected} of {hosts} found"),
        Exit::Wrong => format!("of {hosts}, {} missing and {} short", missing.len(), short.len()),
        _ => format!("{} of {hosts} unverified", missing.len() + short.len()),
    }
}

pub(super) fn lines(inventory: &Inventory) -> Vec<String> {
    if let Some((listed, present)) = mismatch(inventory) {
        return vec![format!("no expected host matches: the list has \"{listed}\", and the fabric has \"{present}\"")];
    }
    let is_sure = inventory.verdict == Exit::Wrong;
    let mut short = BTreeMap::<&Shortfall, Vec<String>>::new();
    for host in &inventory.short {
        host.fabrics.iter().for_each(|shortfall| short.entry(shortfall).or_default().push(host.host.clone()));
    }
    let mut lines = vec![line(if is_sure { "missing" } else { "not seen" }, &inventory.missing)];
    for (Shortfall { fabric, ports, usual_ports }, hosts) in short {
        let (state, usual) = (if is_sure { "short," } else { "seen" }, count(*usual_ports, "port"));
        lines.push(line(&format!("{state} with {ports} of the usual {usual} on the fabric of {fabric}"), &hosts));
    }
    lines.push(line("probably present, with only nameless adapters", &inventory.nameless));
    lines.push(line("unexpected", &inventory.unexpected));
    lines.into_iter().flatten().collect()
}

fn line(heading: &str, hosts: &[String]) -> Option<String> {
    let hosts: Vec<&str> = hosts.iter().map(String::as_str).collect();
    (!hosts.is_empty()).then(|| format!("{heading}: {}", fold(&hosts, LONGEST_HOST_LIST).join(" ")))
}

/// Where none of several hosts matches, the list is likelier to be wrong than the fabric. This is a listed host, and
/// the one on the fabric that is most like it.
pub(super) fn mismatch(inventory: &Inventory) -> Option<(&str, &str)> {
    let Inventory { verdict, expected, missing, unexpected, .. } = inventory;
    let listed = missing.first().filter(|_| *verdict == Exit::Wrong && *expected > 1 && missing.len() == *expected)?;
    let likeness = |host: &&String| host.bytes().zip(listed.bytes()).take_while(|(a, b)| a == b).count();
    Some((listed, unexpected.iter().rev().max_by_key(likeness)?))
}
