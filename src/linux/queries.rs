//! What `audit` and `status --verbose` ask of a fabric. Only workers call.

use std::collections::BTreeSet;
use std::time::Duration;

use super::card::{Card, failure};
use super::fabric::{ActivePort, Sa, is_qp0_refusal, partition_keys, unicast};
use super::umad::Agent;
use crate::engine::{Failure, SA_TIMEOUT};
use crate::facts::link::Ends;
use crate::ids::{Guid, Lid, PortNumber};
use crate::text::Text;
use crate::wire::link_record::Cable;
use crate::wire::mad::{Class, Mad};
use crate::wire::node_record::{Node, NodeKind, NodeRecord};
use crate::wire::port_info_record::PortInfoRecord;
use crate::wire::umad::Address;
use crate::wire::{node_description, sm_info_record};

/// Long, since the SA may have a queue, and a large table is thousands of packets.
const TABLE_TIMEOUT: Duration = Duration::from_secs(10);
/// Beyond so many ports, one query for all cables is kinder than one for each.
const MOST_SINGLE_CABLES: usize = 32;

const NODE_TIMEOUT: Duration = Duration::from_millis(500);
/// Subnet management has no flow control, and the SM shares its lane.
const NODE_GAP: Duration = Duration::from_millis(5);

/// Asks again if a packet is lost, and after that finds out whether the SA answers anything at all.
fn ask(sa: &mut Sa, request: impl Fn(u32) -> Mad, timeout: Duration) -> Result<Vec<u8>, Failure> {
    for _ in 0..2 {
        match sa.exchange(&request(fastrand::u32(..)), timeout) {
            Err(Failure::Silent) => {}
            reply => return reply,
        }
    }
    sa.probe().and(Err(Failure::Ignored))
}

/// The SM's GUID tells fabrics apart. Its LID and the subnet prefix are often the same on all of them.
pub fn sm_guid(sa: &mut Sa, sm_lid: Lid) -> Result<Guid, Failure> {
    let lid = unicast(sm_lid)?;
    Ok(sm_info_record::from_reply(&ask(sa, |id| sm_info_record::request(lid, id), SA_TIMEOUT)?)?)
}

/// Whether the port is a full member of the default partition, to which the SA shows every node.
pub fn sees_everything(card: &Card<'_>, port: PortNumber) -> bool {
    partition_keys(card, port).any(|key| key == "0xffff")
}

pub fn nodes(sa: &mut Sa) -> Result<Vec<Node>, Failure> {
    let nodes = Node::from_table(&ask(sa, NodeRecord::table_request, TABLE_TIMEOUT)?)?;
    // We are on this fabric ourselves, so an empty table is not the truth.
    if nodes.is_empty() { Err(Failure::System("the SA lists no nodes".to_owned())) } else { Ok(nodes) }
}

fn cable(sa: &mut Sa, lid: u16) -> Result<Cable, Failure> {
    Ok(Cable::from_reply(&ask(sa, |id| Cable::request(lid, id), SA_TIMEOUT)?)?)
}

/// The cables from those of the adapters' ports that the SA still knows.
pub fn cables(sa: &mut Sa, lids: &BTreeSet<u16>) -> Result<Vec<Cable>, Failure> {
    if lids.len() <= MOST_SINGLE_CABLES {
        return lids.iter().map(|&lid| cable(sa, lid)).filter(|cable| *cable != Err(Failure::NoRecord)).collect();
    }
    let mut cables = Cable::from_table(&ask(sa, Cable::table_request, TABLE_TIMEOUT)?)?;
    cables.retain(|cable| lids.contains(&cable.from_lid));
    Ok(cables)
}

/// Both ends of the link of our port with this LID.
pub fn ends(sa: &mut Sa, lid: Lid) -> Result<Ends, Failure> {
    let cable = cable(sa, unicast(lid)?)?;
    let peer = Node::from_reply(&ask(sa, |id| NodeRecord::request_by_lid(cable.to_lid, id), SA_TIMEOUT)?)?;
    let mut port_info = |lid, port| -> Result<PortInfoRecord, Failure> {
        Ok(PortInfoRecord::from_reply(&ask(sa, |id| PortInfoRecord::request(lid, port, id), SA_TIMEOUT)?)?)
    };
    let near = port_info(cable.from_lid, cable.from_port)?;
    let far = port_info(cable.to_lid, cable.to_port)?;
    let far_end_port = if peer.kind == NodeKind::Switch { port_info(cable.to_lid, 0)? } else { far };
    Ok(Ends { near: near.rates(&near), far: far.rates(&far_end_port), peer, peer_port: cable.to_port })
}

/// What each node says that its name is, one node at a time. `None` is a node that does not say.
pub fn own_names(port: &ActivePort<'_>, lids: &[u16]) -> Result<Vec<Option<Text>>, Failure> {
    let agent =
        port.agent(Class::SUBNET).map_err(|error| if error == Failure::CannotTrap { no_qp0() } else { error })?;
    lids.iter().map(|&lid| own_name(&agent, lid)).collect()
}

fn own_name(agent: &Agent, lid: u16) -> Result<Option<Text>, Failure> {
    for _ in 0..2 {
        std::thread::sleep(NODE_GAP);
        let request = node_description::request(fastrand::u32(..));
        match agent.exchange(Address { lid, ..Address::default() }, &request, NODE_TIMEOUT) {
            Ok(Some(reply)) => return Ok(node_description::from_reply(&reply)),
            Ok(None) => {}
            Err(error) if is_qp0_refusal(&error) => return Err(no_qp0()),
            Err(error) => return Err(failure("cannot ask a node")(error)),
        }
    }
    Ok(None)
}

fn no_qp0() -> Failure {
    Failure::System("the port cannot send subnet management packets, as is usual for a virtual function".to_owned())
}
