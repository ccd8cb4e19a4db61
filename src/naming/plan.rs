//! The name of each of a host's devices, and what is wrong with those names.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::description::Description;
use super::fit::{Draft, Fields, Missing};
use super::hostname::Hostname;
use super::quality::{self, Problem};
use super::rules::{Choice, Rules};
use crate::model::{Identity, Properties, Text};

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

impl Wanted {
    pub fn text(&self) -> Option<Text> {
        if let Wanted::Text(text) = self { Some(text.to_text()) } else { None }
    }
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

impl Candidate<'_> {
    /// Whether it is known to be a card whose name an SM reads.
    pub fn is_on_fabric(&self) -> bool {
        self.properties.is_some_and(|properties| !properties.is_ethernet() && !properties.is_sub_device)
    }
}

pub struct Plan {
    /// In the order of the devices given.
    pub wanted: Vec<Wanted>,
    /// By the rules that an audit applies to names.
    pub warnings: BTreeSet<NameWarning>,
}

pub fn plan(rules: &Rules, host: Option<&Hostname>, devices: &[Candidate<'_>]) -> Plan {
    let (mut plan, mut on_fabric) = (Plan { wanted: Vec::new(), warnings: BTreeSet::new() }, BTreeSet::new());
    for device in devices {
        let draft = draft(rules, host, device);
        let wanted = match &draft {
            // rdma-ndd leaves a card alone when its format gives no text.
            Ok(draft) => Description::new(draft.finish()).map_or(Wanted::Excluded, Wanted::Text),
            Err(wanted) => wanted.clone(),
        };
        // An SMI sub-device is never written.
        if let (Wanted::Text(name), false) = (&wanted, device.properties.is_some_and(|it| it.is_sub_device)) {
            plan.warnings.extend(flaws(name));
            plan.warnings.extend(draft.is_ok_and(|draft| draft.is_too_long()).then_some(NameWarning::Shortened));
            if device.is_on_fabric() && !on_fabric.insert(name.clone()) {
                plan.warnings.insert(NameWarning::Duplicate);
            }
        }
        plan.wanted.push(wanted);
    }
    plan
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

fn flaws(name: &Description) -> Vec<NameWarning> {
    let name = name.to_text();
    let problems = quality::problems(&name, &[]);
    if problems.is_empty() && !quality::is_two_words(&name) {
        return vec![NameWarning::NotTwoWords];
    }
    let warning = |problem: Problem| match problem {
        Problem::Quotes => Some(NameWarning::Quotes),
        Problem::StrayBlank => Some(NameWarning::StrayBlank),
        _ => problem.is_nameless().then_some(NameWarning::Nameless),
    };
    problems.into_iter().filter_map(warning).collect()
}
