//! `--ask-nodes`: whom to ask, through which port, and when to give up.

use std::collections::HashMap;

use super::adapters::judged_adapters;
use crate::model::{Guid, Text};
use crate::naming::Ignored;
use crate::wire::node_record::Node;

/// If none of so many nodes in a row answers, going on would only add to their counts of M_Key violations.
pub const BATCH_SIZE: usize = 16;

pub struct NodeBatch {
    pub lids: Vec<u16>,
    /// How many nodes were asked before these.
    pub done: usize,
    pub total: usize,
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
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// So many in a row did not answer.
    Silence(usize),
    /// No port could ask, and the last one said this.
    Port(String),
    NoLid,
}

/// A port that cannot `ask`, such as a virtual function, hands over to the next of `ports`.
pub async fn ask_nodes<Port>(
    nodes: &[Node],
    ignored: &Ignored,
    ports: &[Port],
    mut ask: impl AsyncFnMut(&Port, NodeBatch) -> Result<Vec<Option<Text>>, String>,
) -> OwnNames {
    let adapters: Vec<&Node> = judged_adapters(nodes, ignored).filter(|node| node.lid != 0).collect();
    let mut answers = HashMap::new();
    let mut cause = None;
    let mut ports = ports.iter().peekable();
    let mut batches = adapters.chunks(BATCH_SIZE).peekable();
    while let (Some(port), Some(&batch)) = (ports.peek(), batches.peek()) {
        let lids = batch.iter().map(|node| node.lid).collect();
        match ask(port, NodeBatch { lids, done: answers.len(), total: adapters.len() }).await {
            Ok(names) => {
                let is_silent = names.iter().all(Option::is_none);
                answers.extend(batch.iter().map(|node| node.guid).zip(names));
                batches.next();
                if is_silent {
                    cause = Some(Cause::Silence(batch.len()));
                    break;
                }
            }
            Err(error) => {
                cause = Some(Cause::Port(error));
                ports.next();
            }
        }
    }
    let cause = match (cause, batches.peek()) {
        (Some(cause), Some(_)) => cause,
        _ => Cause::NoLid,
    };
    let left_out = judged_adapters(nodes, ignored).count() - answers.len();
    OwnNames { answers, error: (left_out > 0).then_some(NotAsked { adapters: left_out, cause }) }
}
