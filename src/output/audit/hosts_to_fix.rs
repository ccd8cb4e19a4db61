//! `--hostlist`.

use super::ports::{title, unaudited};
use crate::analysis::adapter_port::AdapterPort;
use crate::analysis::audit::Audit;
use crate::analysis::criteria::Criteria;
use crate::analysis::host_list::{fold, is_hostname};
use crate::model::Printable;
use crate::naming::looks_shortened;
use crate::naming::quality::Problem;

/// The list, which goes into a shell; and lines for stderr, about all that it leaves out.
pub fn hosts_to_fix(audit: &Audit, criteria: &Criteria) -> (String, String) {
    let (mut hosts, mut omissions) = (Vec::new(), unaudited(&audit.unread));
    for fabric in &audit.fabrics {
        omissions.extend(fabric.error.iter().map(|error| format!("{}: {error}", title(fabric))));
        for finding in &fabric.findings {
            let has = |problem| finding.problems.contains(&problem);
            let host_if = |state: &str| host(finding, criteria).map_err(|flaw| format!("is {state}, and {flaw}"));
            let outcome = if has(Problem::Stale) {
                host_if("stale")
            } else if finding.problems.iter().any(|problem| problem.is_nameless()) {
                host_if("nameless")
            } else if has(Problem::Unanswered) {
                Err("did not answer".to_owned())
            } else {
                continue;
            };
            match outcome {
                Ok(host) => hosts.push(host),
                Err(cause) => {
                    let name = finding.own_name.as_ref().unwrap_or(&finding.name);
                    omissions.push(format!("left out: {} {cause}: \"{name}\"", finding.guid));
                }
            }
        }
    }
    let list = if hosts.is_empty() { String::new() } else { fold(&hosts, usize::MAX).join(",") + "\n" };
    (list, omissions.iter().map(|omission| format!("nodedescd: {}\n", Printable(omission))).collect())
}

fn host<'a>(finding: &'a AdapterPort, criteria: &Criteria) -> Result<&'a str, &'static str> {
    match finding.likely_host() {
        None => Err("its host is not known"),
        Some(host) if criteria.lists().any(|list| list.has(host)) => Ok(host),
        Some(_) if criteria.lists().next().is_some() => Err("of no expected host"),
        Some(host) if !is_hostname(host) => Err("has no valid hostname"),
        Some(host) if looks_shortened(host) => Err("has a shortened hostname, which only --expect can match"),
        Some(host) => Ok(host),
    }
}
