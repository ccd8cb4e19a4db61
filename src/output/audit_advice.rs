//! The audit's notes, and the next step for each thing that it finds.

use std::fmt::{self, Display};

use serde::{Serialize, Serializer};

use super::advice::count;
use super::errors::Explain;
use crate::analysis::ask_nodes::{Cause, NotAsked};
use crate::analysis::audit::Audit;
use crate::analysis::fabric::FabricNote;
use crate::model::{Exit, cut};
use crate::naming::quality::Problem;

/// Each topic and its advice, once for all fabrics.
pub fn next_steps(audit: &Audit) -> Vec<(String, &'static str)> {
    let is_found = |problem: &Problem| audit.fabrics.iter().any(|fabric| fabric.counts.contains_key(problem));
    let problems = Problem::ALL.into_iter().filter(is_found);
    let mut steps: Vec<_> = problems.map(|problem| (problem.to_string(), next_step(problem))).collect();
    let mut add = |is_so: bool, topic: &str, step| steps.extend(is_so.then(|| (topic.to_owned(), step)));
    if let Some(inventory) = &audit.inventory {
        let is_sure = inventory.verdict == Exit::Wrong;
        add(is_sure && !inventory.missing.is_empty(), "missing", MISSING);
        add(is_sure && !inventory.short.is_empty(), "short", SHORT);
        add(inventory.verdict == Exit::Unverified, "hosts", UNSEEN);
    }
    let mut notes = audit.fabrics.iter().flat_map(|fabric| &fabric.notes);
    add(notes.any(|note| matches!(note, FabricNote::NotTwoWords { .. })), "two words", TWO_WORDS);
    steps
}

const MISSING: &str = "No adapter has its name. It is off, unplugged or misnamed: run nodedescd status on it.";
const SHORT: &str = "A card of the host is down, gone or misnamed: run nodedescd status on it.";
const UNSEEN: &str = "They may be where this host could not look. Audit from a host that sees all of every fabric.";
const TWO_WORDS: &str = "A name of another shape is not bad, but topograph drops its adapter.";

fn next_step(problem: Problem) -> &'static str {
    match problem {
        Problem::Empty => "The SM holds no name. Follow the cable, and run nodedescd --once on that host.",
        Problem::Factory => {
            "Nothing wrote a name, or the SM missed it; --ask-nodes tells which. Follow the cable, and start nodedescd \
             on that host. If nobody can rename it, put its GUID in the setting audit_ignore."
        }
        Problem::Placeholder => {
            "The name tells no host. Follow the cable, give that host a real hostname and a format with %h (%%h in a \
             systemd unit), and run nodedescd --once on it."
        }
        Problem::Duplicate => {
            "Another adapter has the same name. Give each host a hostname of its own, and put %d in the format."
        }
        Problem::Unprintable => {
            "It has control characters, or is not UTF-8. Mend what writes it; echo without -n adds a newline."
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
             protects it."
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
            FabricNote::Ignored(adapters) => write!(f, "audit_ignore leaves out {}", count(*adapters, "adapter")),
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
            Cause::Silence(adapters) => write!(f, "{adapters} in a row did not answer, as under M_Key protection"),
            Cause::Port(error) => f.write_str(error),
            Cause::NoLid => f.write_str("the SM has given them no LID"),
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
