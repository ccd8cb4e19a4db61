//! The audit's notes, and the next step for each thing that it finds.

use std::fmt::{self, Display};

use serde::{Serialize, Serializer};

use super::inventory::mismatch;
use crate::analysis::ask_nodes::{BATCH_SIZE, NotAsked, NotAskedCause};
use crate::analysis::audit::Audit;
use crate::analysis::fabric::FabricNote;
use crate::model::{Exit, cut};
use crate::naming::quality::Problem;
use crate::output::advice::count;
use crate::output::errors::Explain;

pub const LINK_LOST: &str = "the port has lost its link; check its cable, or choose other devices with --device";
pub const NO_QP0: &str = "the port has no QP0 to ask them through, as on a multi-plane (XDR) card";

/// Each topic and its advice, once for all fabrics.
pub(super) fn next_steps(audit: &Audit) -> Vec<(String, &'static str)> {
    let findings = || audit.fabrics.iter().flat_map(|fabric| &fabric.findings);
    let is_found = |problem: &Problem| audit.fabrics.iter().any(|fabric| fabric.counts.contains_key(problem));
    let step = |problem| match problem {
        // update_desc reads every node, and so would destroy the last good copy of such a name.
        Problem::Stale if findings().any(|finding| finding.has_lost_name) => LOST_NAME,
        problem => next_step(problem),
    };
    let problems = Problem::ALL.into_iter().filter(is_found);
    let mut steps: Vec<_> = problems.map(|problem| (problem.to_string(), step(problem))).collect();
    let mut add = |is_so: bool, topic: &str, step| steps.extend(is_so.then(|| (topic.to_owned(), step)));
    add(findings().any(|finding| finding.probable_host.is_some()), "probably", PROBABLY);
    if let Some(inventory) = audit.inventory.as_ref().filter(|inventory| mismatch(inventory).is_none()) {
        let is_sure = inventory.verdict == Exit::Wrong;
        let has_missing = is_sure && !inventory.missing.is_empty();
        add(has_missing, "missing", MISSING);
        add(is_sure && !inventory.short.is_empty(), "short", SHORT);
        add(has_missing && !inventory.unexpected.is_empty(), "unexpected", UNEXPECTED);
        add(inventory.verdict == Exit::Unverified, "hosts", UNSEEN);
    }
    let mut notes = audit.fabrics.iter().flat_map(|fabric| &fabric.notes);
    add(notes.any(|note| matches!(note, FabricNote::NotTwoWords { .. })), "two words", TWO_WORDS);
    steps
}

const LOST_NAME: &str = "A card has lost its name, and the SM holds the last good copy. Run nodedescd --once on each \
                         stale host; --ask-nodes --hostlist lists them.";
const PROBABLY: &str = "Another function of the card has that host's name, the card is in this host, or the map says \
                        so. --hostlist lists such hosts.";
const MISSING: &str = "No adapter has its name. It is off, unplugged or misnamed: run nodedescd status on it.";
const SHORT: &str = "A port of the host is down, misnamed or cabled to another fabric: run nodedescd status on it.";
const UNEXPECTED: &str = "It may be a missing host under a wrong name. nodedescd audit HOST shows where it is cabled.";
const UNSEEN: &str = "They may be where this host could not look. Audit from a host that sees all of every fabric.";
const TWO_WORDS: &str =
    "A name of another shape is not bad, but tools that expect \"HOST DEVICE\" may skip its adapter.";

fn next_step(problem: Problem) -> &'static str {
    match problem {
        Problem::Empty => "The SM holds no name. Run nodedescd --once on the adapter's host.",
        Problem::Factory => {
            "Nothing wrote a name, or the SM missed it; --ask-nodes tells which. Start nodedescd on the adapter's \
             host. If nobody can rename it, put its GUID in the setting audit_ignore."
        }
        Problem::Placeholder => {
            "The name does not identify a host. Give the adapter's host a real hostname and a format with %h (%%h in \
             a systemd unit), and run nodedescd --once on it."
        }
        Problem::Duplicate => {
            "Another adapter has the same name. Give each host a hostname of its own, and put %d in the format."
        }
        Problem::Unprintable => {
            "It has control characters, or is not UTF-8. Fix what writes it; echo without -n adds a newline."
        }
        Problem::Quotes => "Quotes break readers of ibnetdiscover's output. Take them out of that host's format.",
        Problem::StrayBlank => {
            "A blank at its start or end makes exact matches fail. Take it out of that host's format or script."
        }
        Problem::TooLong => "It fills all 64 bytes, and many tools cut off the last. Shorten it to 63.",
        Problem::Stale => {
            "The node has another name by now. Run nodedescd --once on it; --ask-nodes --hostlist lists such hosts. Or \
             type update_desc at OpenSM's console, which reads every node's name again."
        }
        Problem::Unanswered => {
            "The node did not say its name, so the SM's copy is unverified. Check its link, and whether an M_Key \
             protects it. A multi-plane (XDR) card cannot be asked."
        }
    }
}

impl Display for FabricNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            FabricNote::MixedStyles { openibd, device } => {
                write!(f, "two styles are mixed: {openibd} like HCA-1, and {device} like mlx5_0")
            }
            FabricNote::NotTwoWords { adapters, example } => {
                let example = example.to_string();
                write!(f, "{} not of two words, such as \"{}\"", count(*adapters, "name"), cut(&example, 80))
            }
            FabricNote::Ignored(adapters) => {
                write!(f, "audit_ignore or an exclude rule leaves out {}", count(*adapters, "adapter"))
            }
            FabricNote::PartialView => {
                f.write_str("this host is no full member of the default partition, so the SA may hide nodes from it")
            }
            FabricNote::NoCables(error) => write!(f, "cannot look up switch ports: {}", error.explain()),
        }
    }
}

impl Display for NotAsked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of the adapters were not asked: ", self.adapters)?;
        match &self.cause {
            NotAskedCause::Silence => {
                write!(f, "{BATCH_SIZE} in a row did not answer, as under M_Key protection or on XDR")
            }
            NotAskedCause::Port(error) => f.write_str(error),
            NotAskedCause::NoLid => f.write_str("the SM has given them no LID"),
        }
    }
}

impl Serialize for FabricNote {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_string())
    }
}

impl Serialize for NotAsked {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_string())
    }
}
