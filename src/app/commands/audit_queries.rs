//! The tables that only an audit asks an SA for.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::app::driver::queries::Queries;
use crate::model::{Fault, SaError};
use crate::wire::link_record::Cable;
use crate::wire::node_record::{Node, NodeRecord};

/// Long, since the SA may have a queue, and a large table is thousands of packets.
const TABLE_TIMEOUT: Duration = Duration::from_secs(10);
/// Beyond so many ports, one query for all cables is kinder than one for each.
const MOST_SINGLE_CABLES: usize = 32;

impl Queries<'_> {
    pub fn nodes(&mut self) -> Result<Vec<Node>, SaError> {
        let nodes = self.ask(NodeRecord::table_request, TABLE_TIMEOUT, Node::from_table)?;
        // We are on this fabric ourselves, so an empty table is not the truth.
        if nodes.is_empty() { Err(Fault::System("the SA lists no nodes".to_owned()).into()) } else { Ok(nodes) }
    }

    /// The cables from those of the adapters' ports that the SA still knows.
    pub fn cables(&mut self, lids: &BTreeSet<u16>) -> Result<Vec<Cable>, SaError> {
        if lids.len() <= MOST_SINGLE_CABLES {
            return lids.iter().map(|&lid| self.cable(lid)).filter(|cable| *cable != Err(SaError::NoRecord)).collect();
        }
        let mut cables = self.ask(Cable::table_request, TABLE_TIMEOUT, Cable::from_table)?;
        cables.retain(|cable| lids.contains(&cable.from_lid));
        Ok(cables)
    }
}
