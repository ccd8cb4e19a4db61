//! The audit's counts as metrics. No name from the fabric is a label, so there are few series whatever it holds.

use crate::analysis::audit::Audit;
use crate::analysis::fabric::Fabric;
use crate::model::Exit;
use crate::naming::quality::Problem;
use crate::output::exposition::{family, label};

pub fn metrics(audit: &Audit) -> String {
    let single = |name, help, number: Option<usize>| {
        family(name, help, Vec::from_iter(number.map(|number| (Vec::new(), number as f64))))
    };
    let by_fabric = |name, help, number: fn(&Fabric) -> usize| {
        family(
            name,
            help,
            Vec::from_iter(audit.fabrics.iter().map(|fabric| (vec![fabric_label(fabric)], number(fabric) as f64))),
        )
    };
    let mut problems = Vec::new();
    for fabric in &audit.fabrics {
        for problem in Problem::ALL {
            let adapters = fabric.counts.get(&problem).copied().unwrap_or(0);
            problems.push((vec![fabric_label(fabric), label("problem", Some(problem))], adapters as f64));
        }
    }
    let inventory = audit.inventory.as_ref();
    // A host that we could not see is not known to be missing.
    let sure = inventory.filter(|inventory| inventory.verdict != Exit::Unverified);
    [
        single("audit_fabrics", "Fabrics that were audited.", Some(audit.fabrics.len())),
        single("audit_unaudited_ports", "Ports whose fabric could not be audited.", Some(audit.unread.unaudited.len())),
        by_fabric("audit_adapters", "Adapters on the fabric.", |fabric| fabric.adapters),
        by_fabric("audit_bad_names", "Adapters with a bad name.", |fabric| fabric.bad_names),
        family("audit_problems", "Adapters with that problem; one may have several.", problems),
        single("audit_expected_hosts", "Hosts in the list of --expect.", inventory.map(|inventory| inventory.expected)),
        single("audit_missing_hosts", "Expected hosts with no adapter.", sure.map(|sure| sure.missing.len())),
        single(
            "audit_short_hosts",
            "Expected hosts with fewer ports on a fabric than most.",
            sure.map(|sure| sure.short.len()),
        ),
        single("audit_unexpected_hosts", "Hosts that are not in the list.", inventory.map(|all| all.unexpected.len())),
    ]
    .concat()
}

/// The port that it was read through. The SM's GUID would change with each failover.
fn fabric_label(fabric: &Fabric) -> String {
    label("fabric", fabric.ports.first())
}
