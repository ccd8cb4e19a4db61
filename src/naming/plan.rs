//! Naming all of a host's devices together, since shortening depends on them all.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::description::Description;
use super::fit::{Draft, Fields, Measure, Missing};
use super::hostname::Hostname;
use super::quality::{self, Problem};
use super::rules::{Choice, Rules};
use crate::model::{Identity, Properties};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Wanted {
    Text(Description),
    /// The format needs a hostname, and there is none yet.
    AwaitingHost,
    /// The rules or the format need to know more of the device.
    AwaitingProperties,
    /// The settings leave this device alone.
    Excluded,
}

/// Something about the names that an administrator should hear once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum NameWarning {
    Shortened,
    NotTwoWords,
    Nameless,
    StrayBlank,
    Quotes,
    Duplicate,
}

#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub identity: &'a Identity,
    pub properties: Option<&'a Properties>,
    /// For `%n`.
    pub number: Option<u32>,
}

pub struct Plan {
    /// In the order of the devices given.
    pub wanted: Vec<Wanted>,
    pub is_shortened: bool,
}

pub fn plan(rules: &Rules, host: Option<&Hostname>, devices: &[Candidate<'_>]) -> Plan {
    let drafts: Vec<Result<Draft<'_>, Wanted>> = devices.iter().map(|device| draft(rules, host, device)).collect();
    let measure = Measure::of(drafts.iter().flatten());
    let finish = |draft: &Result<Draft<'_>, Wanted>| match draft {
        // rdma-ndd leaves a card alone when its format gives no text.
        Ok(draft) => Description::new(draft.finish(&measure)).map_or(Wanted::Excluded, Wanted::Text),
        Err(wanted) => wanted.clone(),
    };
    Plan { wanted: drafts.iter().map(finish).collect(), is_shortened: measure.shortens() }
}

fn draft<'a>(rules: &'a Rules, host: Option<&'a Hostname>, device: &Candidate<'a>) -> Result<Draft<'a>, Wanted> {
    let Candidate { identity, properties, number } = *device;
    let format = match rules.choose(identity, properties) {
        Choice::Format(format) => format,
        Choice::Excluded => return Err(Wanted::Excluded),
        Choice::Undecided => return Err(Wanted::AwaitingProperties),
    };
    let fields = Fields { host, device: identity, guid: properties.map(|properties| properties.guid), number };
    Draft::new(format, &fields).map_err(|missing| match missing {
        Missing::Host => Wanted::AwaitingHost,
        Missing::Properties => Wanted::AwaitingProperties,
    })
}

/// Of a plan's names, by the rules that an audit applies to them.
pub fn warnings<'a>(wanted: impl IntoIterator<Item = &'a Wanted>, is_shortened: bool) -> BTreeSet<NameWarning> {
    let mut warnings = BTreeSet::new();
    warnings.extend(is_shortened.then_some(NameWarning::Shortened));
    let mut seen = BTreeSet::new();
    for wanted in wanted {
        let Wanted::Text(text) = wanted else { continue };
        let name = text.to_text();
        let problems = quality::problems(&name, &[]);
        for problem in &problems {
            warnings.extend(match problem {
                Problem::Empty | Problem::Factory | Problem::Placeholder => Some(NameWarning::Nameless),
                Problem::Quotes => Some(NameWarning::Quotes),
                Problem::StrayBlank => Some(NameWarning::StrayBlank),
                // A description cannot have the first two, and one name alone cannot have the others.
                Problem::Unprintable | Problem::TooLong | Problem::Duplicate | Problem::Stale | Problem::Unanswered => {
                    None
                }
            });
        }
        if problems.is_empty() && !quality::is_two_words(&name) {
            warnings.insert(NameWarning::NotTwoWords);
        }
        if !seen.insert(text) {
            warnings.insert(NameWarning::Duplicate);
        }
    }
    warnings
}
