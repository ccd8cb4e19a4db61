//! Reading the fabrics. Each step goes to all of them together, except for asking the nodes.

use std::time::Duration;

use super::ports::{ThisHost, place};
use crate::analysis::adapters::is_board_subnet;
use crate::analysis::ask_nodes::{OwnNames, RemainingNodes, ask_in_batches, ask_nodes};
use crate::analysis::audit::{Audit, LeftOutCause, UnreadPorts};
use crate::analysis::criteria::Criteria;
use crate::analysis::fabric::FabricNote;
use crate::analysis::records::FabricRecords;
use crate::app::commands::progress::Progress;
use crate::app::commands::survey::ask_all;
use crate::linux::calls::port::ActivePort;
use crate::linux::clock;
use crate::linux::pool::{Pool, Worker};
use crate::model::{Guid, LocalPort, SmpError, Text};
use crate::output::audit::NO_QP0;
use crate::output::errors::Explain;
use crate::wire::node_record::Node;

const IDENTIFY_TIMEOUT: Duration = Duration::from_secs(15);
const TABLE_TIMEOUT: Duration = Duration::from_secs(60);
/// A worker asks nodes for about so long, and then reports, so that the progress shows.
const ASKING_TIME: Duration = Duration::from_secs(1);
const ASKING_TIMEOUT: Duration = Duration::from_secs(30);

/// This host's ports on one fabric.
struct FabricPorts {
    sm_guid: Guid,
    sees_everything: bool,
    /// Never empty. The first sees all of the fabric, if any does.
    ports: Vec<LocalPort>,
}

pub struct FabricReader<'a> {
    pool: &'a Pool,
    criteria: &'a Criteria,
    asks_nodes: bool,
    progress: Progress,
}

impl<'a> FabricReader<'a> {
    pub fn new(pool: &'a Pool, criteria: &'a Criteria, asks_nodes: bool) -> FabricReader<'a> {
        FabricReader { pool, criteria, asks_nodes, progress: Progress::new() }
    }

    pub async fn audit(mut self, host: ThisHost) -> Audit {
        let ThisHost { ports, mut unread, card_names, .. } = host;
        let fabrics = self.group_by_fabric(ports, &mut unread).await;
        let (ways_in, mut records): (Vec<_>, Vec<_>) = self.read_names(fabrics, &mut unread).await.into_iter().unzip();
        for fabric in &mut records {
            for (&guid, name) in &card_names {
                fabric.own_names.answers.entry(guid).or_default().get_or_insert_with(|| name.clone());
            }
        }
        let mut audit = Audit::new(&records, unread, self.criteria);
        self.locate(&mut audit, ways_in, &records).await;
        audit
    }

    async fn group_by_fabric(&mut self, ports: Vec<LocalPort>, unread: &mut UnreadPorts) -> Vec<FabricPorts> {
        let subjects = ports.iter().map(|port| (port.clone(), ())).collect();
        let answers =
            ask_all(self.pool, subjects, IDENTIFY_TIMEOUT, |sa, ()| Ok((sa.sm_guid()?, sa.port.sees_everything())));
        let answers = self.progress.during("asking which fabric each port is on", answers).await;
        let mut fabrics = Vec::<FabricPorts>::new();
        for (port, answer) in ports.into_iter().zip(answers) {
            match answer {
                Ok((sm_guid, sees_everything)) => match fabrics.iter_mut().find(|fabric| fabric.sm_guid == sm_guid) {
                    Some(fabric) if sees_everything && !fabric.sees_everything => {
                        fabric.ports.insert(0, port);
                        fabric.sees_everything = true;
                    }
                    Some(fabric) => fabric.ports.push(port),
                    None => fabrics.push(FabricPorts { sm_guid, sees_everything, ports: vec![port] }),
                },
                Err(error) => unread.cannot_audit(place(&port), error.explain()),
            }
        }
        fabrics
    }

    /// Each fabric that counts, with the port that it was read through.
    async fn read_names(
        &mut self,
        fabrics: Vec<FabricPorts>,
        unread: &mut UnreadPorts,
    ) -> Vec<(LocalPort, FabricRecords)> {
        let subjects = fabrics.iter().map(|fabric| (fabric.ports[0].clone(), ())).collect();
        let tables = ask_all(self.pool, subjects, TABLE_TIMEOUT, |sa, ()| sa.nodes());
        let tables = self.progress.during("reading the SA's node table", tables).await;
        let mut records = Vec::new();
        for (FabricPorts { sm_guid, sees_everything, ports }, table) in fabrics.into_iter().zip(tables) {
            let places = ports.iter().map(place);
            match table {
                Err(error) => places.for_each(|place| unread.cannot_audit(place, error.explain())),
                Ok(nodes) if is_board_subnet(sm_guid, &nodes, &self.criteria.own_adapters) => {
                    places.for_each(|place| unread.leave_out(place, LeftOutCause::BoardSubnet));
                }
                Ok(nodes) => {
                    let own_names =
                        if self.asks_nodes { self.ask_nodes(&ports, &nodes).await } else { OwnNames::default() };
                    let fabric = FabricRecords { sm_guid, ports: places.collect(), sees_everything, nodes, own_names };
                    records.push((ports[0].clone(), fabric));
                }
            }
        }
        records
    }

    async fn ask_nodes(&mut self, ports: &[LocalPort], nodes: &[Node]) -> OwnNames {
        // If no port can ask, what keeps a physical one from it is the true cause.
        let mut ports = ports.to_vec();
        ports.sort_by_key(|port| port.adapter.properties.is_virtual);
        ask_nodes(nodes, self.criteria, &ports, async |port, RemainingNodes { lids, done }| {
            let line = format!("asking the nodes through {}: {done} of {}", place(port), done + lids.len());
            let port = port.clone();
            let names = self.pool.run(ASKING_TIMEOUT, move |worker| ask_for_a_while(worker, &port, &lids));
            self.progress.during(&line, names).await.unwrap_or_else(|fault| Err(fault.explain()))
        })
        .await
    }

    async fn locate(&mut self, audit: &mut Audit, ways_in: Vec<LocalPort>, records: &[FabricRecords]) {
        let fabrics = audit.fabrics.iter_mut().zip(records).zip(ways_in);
        let fabrics: Vec<_> = fabrics.filter(|((fabric, _), _)| !fabric.findings.is_empty()).collect();
        let subjects = fabrics.iter().map(|((fabric, _), port)| (port.clone(), fabric.lids_of_findings())).collect();
        let cables = ask_all(self.pool, subjects, TABLE_TIMEOUT, |sa, lids| sa.cables(lids));
        let cables = self.progress.during("looking up switch ports", cables).await;
        for (((fabric, records), _), cables) in fabrics.into_iter().zip(cables) {
            match cables {
                Ok(cables) => fabric.locate(&records.nodes, &cables, &self.criteria.node_name_map),
                Err(error) => fabric.notes.push(FabricNote::NoCables(error)),
            }
        }
    }
}

fn ask_for_a_while(worker: &Worker, port: &LocalPort, lids: &[u16]) -> Result<Vec<Option<Text>>, String> {
    let port = ActivePort::open(worker, port).map_err(|error| error.explain())?;
    // A virtual function gets past this, and is refused when it sends.
    let asker = port.node_asker().map_err(|error| match error {
        SmpError::NoQp0 => NO_QP0.to_owned(),
        error => error.explain(),
    })?;
    let report_at = clock::now() + ASKING_TIME;
    ask_in_batches(lids, |batch| asker.ask(batch), || clock::now() >= report_at).map_err(|error| error.explain())
}
