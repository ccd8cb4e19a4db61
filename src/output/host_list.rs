//! `--hostlist`, and why a list for `--expect` is refused.

use std::io;

use super::audit::{title, unaudited};
use crate::analysis::audit::Audit;
use crate::analysis::host_list::{Flaw, ListError, MOST_HOSTS, fold, is_hostname};
use crate::analysis::inventory::Expected;
use crate::model::{Printable, cut};
use crate::naming::quality::Problem;

const LONGEST_QUOTE: usize = 60;

/// The list, which goes into a shell; and lines for stderr, about all that it leaves out.
pub fn stale_hosts(audit: &Audit, expected: Option<&Expected>) -> (String, String) {
    let (mut hosts, mut remarks) = (Vec::new(), unaudited(audit));
    for fabric in &audit.fabrics {
        remarks.extend(fabric.error.iter().map(|error| format!("{}: {error}", title(fabric))));
        for finding in &fabric.findings {
            let cause = match finding.host.as_deref() {
                _ if finding.problems.contains(&Problem::Unanswered) => "did not answer",
                _ if !finding.problems.contains(&Problem::Stale) => continue,
                Some(host) if expected.is_some_and(|expected| expected.position(host).is_none()) => {
                    "is stale, and of no expected host"
                }
                Some(host) if is_hostname(host) => {
                    hosts.push(host);
                    continue;
                }
                _ => "is stale, and has no valid hostname",
            };
            let name = finding.own_name.as_ref().unwrap_or(&finding.name);
            remarks.push(format!("left out: {} {cause}: \"{name}\"", finding.guid));
        }
    }
    let list = if hosts.is_empty() { String::new() } else { fold(&hosts, usize::MAX).join(",") + "\n" };
    (list, remarks.iter().map(|remark| format!("nodedescd: {}\n", Printable(remark))).collect())
}

pub fn unreadable(file: &str, error: &io::Error) -> String {
    let hint = if error.kind() == io::ErrorKind::NotFound {
        "; for a group, use --expect \"$(nodeset -f @GROUP)\""
    } else {
        ""
    };
    format!("--expect: cannot read {}: {error}{hint}", Printable(file))
}

pub fn refusal(file: Option<&str>, error: &ListError) -> String {
    let place = file.map(|file| format!("{}, line {}: ", Printable(file), error.line)).unwrap_or_default();
    let flaw = match &error.flaw {
        Flaw::Character('@' | '*' | '?') => {
            "groups and wildcards are not taken; expand them with nodeset -f".to_owned()
        }
        Flaw::Character('\0') => "this is not UTF-8 text; save it as UTF-8".to_owned(),
        Flaw::Character(character) => format!("{character:?} cannot be in a hostname"),
        Flaw::Unclosed => "a [ is not closed, or has a blank before its ]".to_owned(),
        Flaw::Range(range) => format!("{} is not a rising range such as 7, 01-16 or 1-15/2", quote(range)),
        Flaw::NoOperand => "!, & and ^ need hosts on both sides, with no blank".to_owned(),
        Flaw::TooMany => format!("the list has more than {MOST_HOSTS} hosts"),
        Flaw::TooLong => "a hostname is longer than 253 bytes".to_owned(),
    };
    format!("--expect: {place}{flaw} (in {})", quote(&error.word))
}

fn quote(text: &str) -> String {
    let start = cut(text, LONGEST_QUOTE);
    format!("\"{}{}\"", Printable(start), if start == text { "" } else { "..." })
}
