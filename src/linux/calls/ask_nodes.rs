//! Asking a fabric's nodes for their descriptions.

use std::time::Duration;

use super::port::{ActivePort, smp_error, subnet_agent};
use super::umad::Agent;
use crate::model::{SmpError, Text};
use crate::wire::node_description;
use crate::wire::umad::Address;

const NODE_TIMEOUT: Duration = Duration::from_millis(500);
/// Subnet management has no flow control, and the SM shares its lane. `ibnetdiscover` keeps to the same number.
const MOST_OUTSTANDING: usize = 2;
const ATTEMPTS: usize = 2;

pub struct NodeAsker(Agent);

impl ActivePort<'_> {
    pub fn node_asker(&self) -> Result<NodeAsker, SmpError> {
        subnet_agent(&self.device, self.port.number).map(NodeAsker)
    }
}

impl NodeAsker {
    /// What each node says that its name is. `None` is a node that does not say.
    pub fn ask(&self, lids: &[u16]) -> Result<Vec<Option<Text>>, SmpError> {
        let mut replies = vec![None; lids.len()];
        for _ in 0..ATTEMPTS {
            let silent: Vec<usize> = (0..lids.len()).filter(|&index| replies[index].is_none()).collect();
            let first_transaction = fastrand::u32(..);
            let request = |&index: &usize| {
                let transaction = first_transaction.wrapping_add(index as u32);
                (Address { lid: lids[index], ..Address::default() }, node_description::request(transaction))
            };
            let requests: Vec<_> = silent.iter().map(request).collect();
            let outcomes = self.0.exchange_all(&requests, MOST_OUTSTANDING, NODE_TIMEOUT);
            for (index, reply) in silent.into_iter().zip(outcomes.map_err(smp_error("ask a node"))?) {
                replies[index] = reply;
            }
        }
        Ok(replies.into_iter().map(|reply| node_description::from_reply(&reply?)).collect())
    }
}
