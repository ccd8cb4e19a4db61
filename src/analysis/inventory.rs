//! The hosts that should be on the fabrics, against the adapters that are there.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use super::adapter_port::AdapterPort;
use super::criteria::Criteria;
use super::expected::Expected;
use super::records::{FabricRecords, Place};
use crate::model::{Exit, Guid};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Inventory {
    /// `Unverified` if what is lacking may be where we could not look.
    pub verdict: Exit,
    pub expected: usize,
    pub missing: Vec<String>,
    /// No name identifies these, but a nameless adapter is probably theirs. They are not missing too.
    pub nameless: Vec<String>,
    /// More than half of the hosts that were found have at least so many.
    pub usual_adapters: usize,
    pub short: Vec<ShortHost>,
    /// On a fabric, and not in the list. They do not change the verdict.
    pub unexpected: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ShortHost {
    pub host: String,
    /// On all fabrics together.
    pub adapters: usize,
    pub fabrics: Vec<Shortfall>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Shortfall {
    /// This host's port on that fabric.
    pub fabric: Place,
    pub ports: usize,
    pub usual_ports: usize,
}

/// What the fabrics have of one listed host.
#[derive(Clone)]
struct HostCount<'a> {
    host: &'a str,
    /// On each fabric.
    ports: Vec<usize>,
    adapters: usize,
    is_named: bool,
}

impl Inventory {
    /// `ports` are those of each of `records`. `is_whole` says that we saw all of every fabric.
    pub(super) fn take(
        records: &[FabricRecords],
        ports: &[Vec<AdapterPort>],
        criteria: &Criteria,
        is_whole: bool,
    ) -> Option<Inventory> {
        let counts = count(criteria.selected.as_ref().or(criteria.expected.as_ref())?, ports);
        let hosts_that = |is_so: fn(&HostCount) -> bool| -> Vec<String> {
            counts.iter().filter(|count| is_so(count)).map(|count| count.host.to_owned()).collect()
        };
        let missing = hosts_that(|count| count.adapters == 0);
        // Only the hosts of --expect are taken to be built alike.
        let mut alike = criteria.expected.as_ref().map_or(Vec::new(), |expected| count(expected, ports));
        alike.retain(|count| count.adapters > 0);
        let mut short = short_hosts(&alike, records);
        short.retain(|short| criteria.covers(Some(&short.host)));
        let verdict = match (missing.is_empty() && short.is_empty(), is_whole) {
            (true, _) => Exit::Right,
            (false, true) => Exit::Wrong,
            (false, false) => Exit::Unverified,
        };
        Some(Inventory {
            verdict,
            expected: counts.len(),
            missing,
            nameless: hosts_that(|count| count.adapters > 0 && !count.is_named),
            usual_adapters: usual(alike.iter().map(|count| count.adapters)),
            short,
            unexpected: unexpected_hosts(ports, criteria),
        })
    }
}

fn count<'a>(list: &'a Expected, ports: &[Vec<AdapterPort>]) -> Vec<HostCount<'a>> {
    let none = |host: &'a String| HostCount { host, ports: vec![0; ports.len()], adapters: 0, is_named: false };
    let mut counts: Vec<HostCount> = list.hosts().iter().map(none).collect();
    let mut seen = HashSet::<Guid>::new();
    for (fabric, ports) in ports.iter().enumerate() {
        for port in ports {
            let Some(position) = port.likely_host().and_then(|host| list.position(host)) else { continue };
            let count = &mut counts[position];
            count.ports[fabric] += 1;
            count.adapters += usize::from(seen.insert(port.guid));
            count.is_named |= port.host.is_some();
        }
    }
    counts
}

/// A host is compared with the others on its largest fabric. So where separate clusters are in one list, no host is
/// short on another's fabric.
fn short_hosts(counts: &[HostCount], records: &[FabricRecords]) -> Vec<ShortHost> {
    let fabrics = || 0..records.len();
    let hosts_on = |fabric: usize| counts.iter().filter(move |count| count.ports[fabric] > 0);
    let sizes: Vec<usize> = fabrics().map(|fabric| hosts_on(fabric).count()).collect();
    let usual_ports: Vec<Vec<usize>> = fabrics()
        .map(|home| fabrics().map(|fabric| usual(hosts_on(home).map(|count| count.ports[fabric]))).collect())
        .collect();
    let short_host = |count: &HostCount| {
        let home = fabrics().filter(|&fabric| count.ports[fabric] > 0).max_by_key(|&fabric| sizes[fabric])?;
        let shortfall = |fabric: usize| {
            let (ports, usual_ports) = (count.ports[fabric], usual_ports[home][fabric]);
            let place = records[fabric].ports.first().filter(|_| ports < usual_ports)?;
            Some(Shortfall { fabric: place.clone(), ports, usual_ports })
        };
        let fabrics: Vec<Shortfall> = fabrics().filter_map(shortfall).collect();
        (!fabrics.is_empty()).then(|| ShortHost { host: count.host.to_owned(), adapters: count.adapters, fabrics })
    };
    counts.iter().filter_map(short_host).collect()
}

/// The largest number that more than half of them reach.
fn usual(numbers: impl Iterator<Item = usize>) -> usize {
    let mut numbers: Vec<usize> = numbers.collect();
    numbers.sort_unstable_by(|a, b| b.cmp(a));
    numbers.get(numbers.len() / 2).copied().unwrap_or(0)
}

fn unexpected_hosts(ports: &[Vec<AdapterPort>], criteria: &Criteria) -> Vec<String> {
    let (Some(expected), None) = (&criteria.expected, &criteria.selected) else { return Vec::new() };
    let hosts = ports.iter().flatten().filter(|port| !port.ignored).filter_map(|port| port.host.as_ref());
    let by_lowercase: BTreeMap<String, &String> =
        hosts.filter(|host| !expected.has(host)).map(|host| (host.to_ascii_lowercase(), host)).collect();
    by_lowercase.into_values().cloned().collect()
}
