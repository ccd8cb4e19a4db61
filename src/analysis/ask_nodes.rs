//! `--ask-nodes`: whom to ask, through which port, and when to give up.

use std::collections::HashMap;

use super::adapters::judged_adapters;
use super::criteria::Criteria;
use crate::model::{Guid, Text};
use crate::wire::node_record::Node;

/// If no node of such a batch answers, going on would only add to their counts of M_Key violations.
pub const BATCH_SIZE: usize = 16;

pub struct RemainingNodes {
    pub lids: Vec<u16>,
    /// How many nodes were asked before these.
    pub done: usize,
}

#[derive(Debug, Default)]
pub struct OwnNames {
    /// What each adapter that was asked says that its name is. `None` is one that did not say.
    pub answers: HashMap<Guid, Option<Text>>,
    pub error: Option<NotAsked>,
}

/// How many adapters were not asked, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NotAsked {
    pub adapters: usize,
    pub cause: NotAskedCause,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NotAskedCause {
    /// A whole batch did not answer.
    Silence,
    /// No port could ask, and the first one said this.
    Port(String),
    NoLid,
}

/// `ask` answers for as many of the remaining nodes as it likes, by [`ask_in_batches`]. A port that cannot, such as a
/// virtual function, hands over to the next of `ports`.
pub async fn ask_nodes<Port>(
    nodes: &[Node],
    criteria: &Criteria,
    ports: &[Port],
    mut ask: impl AsyncFnMut(&Port, RemainingNodes) -> Result<Vec<Option<Text>>, String>,
) -> OwnNames {
    // A nameless adapter may turn out to be any host's.
    let is_of_interest = |node: &&Node| {
        criteria.selected.is_none() || criteria.host_of(&node.name).is_none_or(|host| criteria.covers(Some(&host)))
    };
    let (adapters, without_lid): (Vec<&Node>, Vec<&Node>) =
        judged_adapters(nodes, &criteria.ignored).filter(is_of_interest).partition(|node| node.lid != 0);
    let (mut names, mut first_error) = (Vec::new(), None);
    let mut ports = ports.iter().peekable();
    while let (Some(port), remaining @ [_, ..]) = (ports.peek(), &adapters[names.len()..]) {
        if ends_in_silence(&names) {
            break;
        }
        let lids = remaining.iter().map(|node| node.lid).collect();
        match ask(port, RemainingNodes { lids, done: names.len() }).await {
            Ok(answers) => names.extend(answers.into_iter().take(remaining.len())),
            Err(error) => {
                first_error.get_or_insert(error);
                ports.next();
            }
        }
    }
    let cause = match first_error {
        _ if names.len() == adapters.len() => NotAskedCause::NoLid,
        Some(error) if ports.peek().is_none() => NotAskedCause::Port(error),
        _ => NotAskedCause::Silence,
    };
    let left_out = adapters.len() - names.len() + without_lid.len();
    OwnNames {
        answers: adapters.iter().map(|node| node.guid).zip(names).collect(),
        error: (left_out > 0).then_some(NotAsked { adapters: left_out, cause }),
    }
}

/// The answers of the first batch of `lids`, and of the next ones until a batch is silent or it `is_time_to_report`.
pub fn ask_in_batches<Error>(
    lids: &[u16],
    mut ask_batch: impl FnMut(&[u16]) -> Result<Vec<Option<Text>>, Error>,
    is_time_to_report: impl Fn() -> bool,
) -> Result<Vec<Option<Text>>, Error> {
    let mut names = Vec::new();
    for batch in lids.chunks(BATCH_SIZE) {
        names.extend(ask_batch(batch)?);
        if ends_in_silence(&names) || is_time_to_report() {
            break;
        }
    }
    Ok(names)
}

fn ends_in_silence(names: &[Option<Text>]) -> bool {
    names.last_chunk::<BATCH_SIZE>().is_some_and(|batch| batch.iter().all(Option::is_none))
}
