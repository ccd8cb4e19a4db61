//! `--ask-nodes`: whom to ask, through which port, and when to give up.

use std::collections::HashMap;

use super::fabric::distinct_adapters;
use crate::engine::Failure;
use crate::ids::Guid;
use crate::text::Text;
use crate::wire::node_record::Node;

/// If none of so many nodes in a row answers, going on would only add to their counts of M_Key violations.
pub const BATCH_SIZE: usize = 16;

pub struct Batch {
    pub lids: Vec<u16>,
    /// How many nodes were asked before these.
    pub done: usize,
    pub total: usize,
}

#[derive(Debug, Default)]
pub struct Canvass {
    /// What each adapter that was asked says that its name is. `None` is one that did not say.
    pub own_names: HashMap<Guid, Option<Text>>,
    /// Why some were not asked.
    pub error: Option<String>,
}

impl Canvass {
    /// A port that cannot `ask`, such as a virtual function, hands over to the next of `ports`.
    pub fn take<Port>(
        nodes: &[Node],
        ports: impl IntoIterator<Item = Port>,
        mut ask: impl FnMut(&Port, &Batch) -> Result<Vec<Option<Text>>, Failure>,
    ) -> Canvass {
        let adapters: Vec<&Node> = distinct_adapters(nodes).filter(|node| node.lid != 0).collect();
        let mut own_names = HashMap::new();
        let mut cause = None;
        let mut ports = ports.into_iter().peekable();
        let mut batches = adapters.chunks(BATCH_SIZE).peekable();
        while let (Some(port), Some(&batch)) = (ports.peek(), batches.peek()) {
            let lids = batch.iter().map(|node| node.lid).collect();
            match ask(port, &Batch { lids, done: own_names.len(), total: adapters.len() }) {
                Ok(answers) => {
                    let is_silent = answers.iter().all(Option::is_none);
                    own_names.extend(batch.iter().map(|node| node.guid).zip(answers));
                    batches.next();
                    if is_silent {
                        cause = Some(format!("{} in a row did not answer, as under M_Key protection", batch.len()));
                        break;
                    }
                }
                Err(failure) => {
                    cause = Some(failure.to_string());
                    ports.next();
                }
            }
        }
        let cause = cause.filter(|_| batches.peek().is_some()).unwrap_or("the SM has given them no LID".to_owned());
        let left_out = distinct_adapters(nodes).count() - own_names.len();
        Canvass {
            own_names,
            error: (left_out > 0).then(|| format!("{left_out} of the adapters were not asked: {cause}")),
        }
    }
}
