//! Asking a fabric's nodes for their descriptions.

use std::time::Duration;

use super::port::{ActivePort, smp_error, subnet_agent};
use super::umad::Agent;
use crate::model::{SmpError, Text};
use crate::wire::node_description;
use crate::wire::umad::Address;

const NODE_TIMEOUT: Duration = Duration::from_millis(500);
/// Subnet management has no flow control, and the SM shares its lane.
const NODE_GAP: Duration = Duration::from_millis(5);

impl ActivePort<'_> {
    /// What each node says that its name is, one node at a time. `None` is a node that does not say.
    pub fn ask_nodes(&self, lids: &[u16]) -> Result<Vec<Option<Text>>, SmpError> {
        let agent = subnet_agent(&self.device, self.port.number)?;
        lids.iter().map(|&lid| ask_node(&agent, lid)).collect()
    }
}

fn ask_node(agent: &Agent, lid: u16) -> Result<Option<Text>, SmpError> {
    for _ in 0..2 {
        std::thread::sleep(NODE_GAP);
        let request = node_description::request(fastrand::u32(..));
        let reply = agent.exchange(Address { lid, ..Address::default() }, &request, NODE_TIMEOUT);
        if let Some(reply) = reply.map_err(smp_error("ask a node"))? {
            return Ok(node_description::from_reply(&reply));
        }
    }
    Ok(None)
}
