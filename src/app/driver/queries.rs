//! The questions that we put to an SA. They run in a worker, each as one [`Inquiry`].

use std::collections::BTreeSet;
use std::time::Duration;

use crate::analysis::link::Ends;
use crate::engine::{Inquiry, SaRequest};
use crate::linux::calls::port::{ActivePort, unicast};
use crate::linux::calls::sa::{Sa, TOO_MANY_RECORDS};
use crate::linux::clock;
use crate::model::{Answer, Guid, QueryPlan, SA_TIMEOUT, SaError, Text};
use crate::wire::link_record::Cable;
use crate::wire::mad::{self, Mad, ReplyError};
use crate::wire::node_record::{Node, NodeKind, NodeRecord};
use crate::wire::port_info_record::PortInfoRecord;
use crate::wire::{path_record, sm_info_record};

pub const UNPACED: QueryPlan = QueryPlan { probe_limit: None, resends: true };

pub struct Queries<'a> {
    pub port: &'a ActivePort<'a>,
    sa: Sa,
    /// For the next question. Only the first needs a probe.
    plan: QueryPlan,
}

impl<'a> Queries<'a> {
    pub fn open(port: &'a ActivePort<'a>, plan: QueryPlan) -> Result<Queries<'a>, SaError> {
        Ok(Queries { port, sa: Sa::open(port)?, plan })
    }

    fn inquire<Record>(
        &mut self,
        mut inquiry: Inquiry,
        query: impl Fn(&mut Sa, SaRequest, u32) -> Result<Record, SaError>,
    ) -> Result<Answer<Record>, SaError> {
        self.plan = UNPACED;
        loop {
            let (transaction, sent_at) = (fastrand::u32(..), clock::now());
            let reply = match inquiry.request() {
                SaRequest::Probe => self.probe(&mad::class_port_info_request(transaction)).map(|()| None),
                SaRequest::PathProbe => {
                    let lid = unicast(self.port.port.attachment.lid)?;
                    self.probe(&path_record::request_to_self(lid, transaction)).map(|()| None)
                }
                request => query(&mut self.sa, request, transaction).map(Some),
            };
            let round_trip = clock::now().since(sent_at);
            match (inquiry.take(reply.as_ref().map(|_| round_trip).map_err(SaError::clone)), reply) {
                (Some(Ok(round_trip)), Ok(Some(record))) => return Ok(Answer { record, round_trip }),
                (Some(Err(error)), _) => return Err(error),
                _ => {}
            }
        }
    }

    fn probe(&mut self, request: &Mad) -> Result<(), SaError> {
        self.sa.exchange(request, SA_TIMEOUT, |reply| mad::sa_reply(reply).map(drop))
    }

    pub fn ask<Record>(
        &mut self,
        request: impl Fn(u32) -> Mad,
        timeout: Duration,
        parse: fn(&[u8]) -> Result<Record, ReplyError>,
    ) -> Result<Record, SaError> {
        let query = |sa: &mut Sa, _, transaction| sa.exchange(&request(transaction), timeout, parse);
        Ok(self.inquire(Inquiry::new(self.plan), query)?.record)
    }

    /// What the SA holds as this port's node description.
    pub fn own_name(&mut self) -> Result<Answer<Text>, SaError> {
        let port = self.port;
        let answer = self.inquire(Inquiry::for_own_record(self.plan), |sa, request, transaction| {
            let node_guid = (request != SaRequest::LooserQuery).then_some(port.port.adapter.properties.guid);
            match sa.exchange(&NodeRecord::request(node_guid, port.guid, transaction), SA_TIMEOUT, Node::from_reply) {
                Ok(node) if node.port_guid == port.guid => Ok(node.name),
                Ok(_) => Err(SaError::NoRecord),
                Err(TOO_MANY_RECORDS) => {
                    let request = NodeRecord::table_request_by_guid(port.guid, fastrand::u32(..));
                    name_of_planes(sa.exchange(&request, SA_TIMEOUT, Node::from_table)?, &port.card_text()?)
                }
                Err(error) => Err(error),
            }
        });
        answer
            .map_err(|error| if error == SaError::NoRecord && port.is_virtual() { SaError::VirtualPort } else { error })
    }

    /// This port's, as the SM has it.
    pub fn capability_mask(&mut self) -> Result<u32, SaError> {
        let (lid, number) = (unicast(self.port.port.attachment.lid)?, self.port.port.number as u8);
        Ok(self.port_info(lid, number)?.capability_mask())
    }

    fn port_info(&mut self, lid: u16, port: u8) -> Result<PortInfoRecord, SaError> {
        self.ask(|id| PortInfoRecord::request(lid, port, id), SA_TIMEOUT, PortInfoRecord::from_reply)
    }

    /// The SM's GUID tells fabrics apart. Its LID and the subnet prefix are often the same on all of them.
    pub fn sm_guid(&mut self) -> Result<Guid, SaError> {
        let lid = unicast(self.port.port.attachment.sm_lid)?;
        self.ask(|id| sm_info_record::request(lid, id), SA_TIMEOUT, sm_info_record::from_reply)
    }

    pub fn cable(&mut self, lid: u16) -> Result<Cable, SaError> {
        self.ask(|id| Cable::request(lid, id), SA_TIMEOUT, Cable::from_reply)
    }

    /// Both ends of this port's link.
    pub fn ends(&mut self) -> Result<Ends, SaError> {
        let cable = self.cable(unicast(self.port.port.attachment.lid)?)?;
        let peer = self.ask(|id| NodeRecord::request_by_lid(cable.to_lid, id), SA_TIMEOUT, Node::from_reply)?;
        let near = self.port_info(cable.from_lid, cable.from_port)?;
        let far = self.port_info(cable.to_lid, cable.to_port)?;
        let far_end_port = if peer.kind == NodeKind::Switch { self.port_info(cable.to_lid, 0)? } else { far };
        Ok(Ends { near: near.rates(&near), far: far.rates(&far_end_port), peer, peer_port: cable.to_port })
    }
}

/// A port's planes share its GUIDs and its LID, and each has a port number of its own. Any other records of one GUID
/// are a duplicate. Where the planes' names differ, this gives one that is not the card's.
fn name_of_planes(records: Vec<Node>, card_text: &Text) -> Result<Text, SaError> {
    let ports: BTreeSet<_> = records.iter().map(|record| (record.guid, record.lid)).collect();
    let planes: BTreeSet<_> = records.iter().map(|record| record.port).collect();
    if ports.len() > 1 || planes.len() < records.len() {
        return Err(TOO_MANY_RECORDS);
    }
    records.into_iter().map(|record| record.name).max_by_key(|name| name != card_text).ok_or(SaError::NoRecord)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of records with that node GUID, LID, port number and name, on a card that holds "new".
    fn name(records: &[(u64, u16, u8, &str)]) -> Result<Text, SaError> {
        let node = |&(guid, lid, port, name): &(u64, u16, u8, &str)| Node {
            kind: NodeKind::Adapter,
            guid: Guid(guid),
            system_guid: Guid(guid),
            port_guid: Guid(1),
            port,
            lid,
            name: Text::new(name),
        };
        name_of_planes(records.iter().map(node).collect(), &Text::new("new"))
    }

    #[test]
    fn one_stale_plane_makes_the_port_stale() {
        assert_eq!(name(&[(1, 7, 1, "new"), (1, 7, 2, "new")]), Ok(Text::new("new")));
        assert_eq!(name(&[(1, 7, 1, "new"), (1, 7, 2, "old"), (1, 7, 3, "new")]), Ok(Text::new("old")));
        assert_eq!(name(&[]), Err(SaError::NoRecord));
    }

    #[test]
    fn another_lid_or_node_or_a_repeated_plane_is_a_duplicate() {
        for other in [(1, 8, 2, "new"), (2, 7, 2, "new"), (1, 7, 1, "new")] {
            assert_eq!(name(&[(1, 7, 1, "new"), other]), Err(TOO_MANY_RECORDS));
        }
    }
}
