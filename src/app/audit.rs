//! `audit`: its steps. Each goes to all fabrics together, except for asking the nodes.

use std::time::Duration;

use super::look::look;
use super::progress::Progress;
use super::service::Service;
use super::status::SURVEY_TIMEOUT;
use super::stdout;
use super::survey::{ask_all, linked_ports};
use crate::analysis::ask_nodes::{NodeBatch, OwnNames, ask_nodes};
use crate::analysis::audit::{Audit, Unaudited};
use crate::analysis::fabric::{Fabric, Place};
use crate::config::{Settings, Sources};
use crate::engine::{DevicePorts, Duties, Memory};
use crate::linux::calls::port::ActivePort;
use crate::linux::pool::Pool;
use crate::model::{Exit, Fatal, Guid, Identity, LocalPort, PortNumber};
use crate::output;
use crate::output::errors::Explain;
use crate::wire::node_record::Node;

const IDENTIFY_TIMEOUT: Duration = Duration::from_secs(15);
const TABLE_TIMEOUT: Duration = Duration::from_secs(60);
const NODE_BATCH_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct Options {
    /// Also ask every adapter for its name, to find those that are stale at the SM; M_Key protection counts each read as a violation
    #[arg(long)]
    ask_nodes: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// This host's ports on one fabric.
struct FabricPorts {
    sm_guid: Guid,
    sees_everything: bool,
    /// One that sees all of the fabric, if any does.
    best: LocalPort,
    others: Vec<LocalPort>,
}

impl FabricPorts {
    fn all(&self) -> Vec<&LocalPort> {
        [&self.best].into_iter().chain(&self.others).collect()
    }
}

pub async fn run(pool: &Pool, own: Sources, options: &Options) -> Result<Exit, Fatal> {
    let (settings, _) = Service::find(pool.root()).await.complete(pool, own).await?.settings()?;
    let devices = look(pool, Settings::default(), Duties::SURVEY, Memory::default(), SURVEY_TIMEOUT).await?.survey();
    let mut auditor = Auditor { pool, progress: Progress::new(), unaudited: Vec::new() };
    let fabrics = auditor.find_fabrics(&devices).await;
    let fabrics = auditor.judge(&fabrics, &settings.placeholders, options.ask_nodes).await;
    drop(auditor.progress);
    let audit = Audit::new(fabrics, auditor.unaudited);
    stdout::print(&if options.json { output::json(&audit)? } else { audit.to_string() })?;
    Ok(audit.verdict)
}

struct Auditor<'a> {
    pool: &'a Pool,
    progress: Progress,
    unaudited: Vec<Unaudited>,
}

impl Auditor<'_> {
    fn active_ports(&mut self, devices: &[DevicePorts]) -> Vec<LocalPort> {
        let mut ports = Vec::new();
        for device in devices {
            if let Err(fault) = &device.ports {
                self.unaudited.push(Unaudited { place: place_on(&device.identity, None), error: fault.explain() });
            }
            for (number, port) in linked_ports(device) {
                match port {
                    Ok(port) => ports.push(port),
                    Err(error) => {
                        self.unaudited.push(Unaudited { place: place_on(&device.identity, Some(number)), error })
                    }
                }
            }
        }
        ports
    }

    async fn find_fabrics(&mut self, devices: &[DevicePorts]) -> Vec<FabricPorts> {
        let ports = self.active_ports(devices);
        let subjects = ports.iter().map(|port| (port.clone(), ())).collect();
        let answers =
            ask_all(self.pool, subjects, IDENTIFY_TIMEOUT, |sa, ()| Ok((sa.sm_guid()?, sa.port.sees_everything())));
        let answers = self.progress.during("asking which fabric each port is on", answers).await;
        let mut fabrics = Vec::<FabricPorts>::new();
        for (port, answer) in ports.into_iter().zip(answers) {
            match answer {
                Ok((sm_guid, sees_everything)) => match fabrics.iter_mut().find(|fabric| fabric.sm_guid == sm_guid) {
                    Some(fabric) if sees_everything && !fabric.sees_everything => {
                        fabric.others.push(std::mem::replace(&mut fabric.best, port));
                        fabric.sees_everything = true;
                    }
                    Some(fabric) => fabric.others.push(port),
                    None => fabrics.push(FabricPorts { sm_guid, sees_everything, best: port, others: Vec::new() }),
                },
                Err(error) => self.unaudited.push(Unaudited { place: place(&port), error: error.explain() }),
            }
        }
        fabrics
    }

    async fn judge(&mut self, fabrics: &[FabricPorts], placeholders: &[String], asks_nodes: bool) -> Vec<Fabric> {
        let subjects = fabrics.iter().map(|ports| (ports.best.clone(), ())).collect();
        let tables = ask_all(self.pool, subjects, TABLE_TIMEOUT, |sa, ()| sa.nodes());
        let tables = self.progress.during("reading the SA's node table", tables).await;
        let (mut judged, mut subjects) = (Vec::new(), Vec::new());
        for (ports, table) in fabrics.iter().zip(tables) {
            match table {
                Ok(nodes) => {
                    let own_names = if asks_nodes { self.ask_nodes(ports, &nodes).await } else { OwnNames::default() };
                    let fabric = judge_fabric(ports, &nodes, &own_names, placeholders);
                    subjects.push((ports.best.clone(), fabric.lids_of_findings()));
                    judged.push((fabric, nodes));
                }
                Err(error) => {
                    let unaudited = |port| Unaudited { place: place(port), error: error.explain() };
                    self.unaudited.extend(ports.all().into_iter().map(unaudited));
                }
            }
        }
        let cables = ask_all(self.pool, subjects, TABLE_TIMEOUT, |sa, lids| sa.cables(lids));
        let cables = self.progress.during("looking up switch ports", cables).await;
        let mut fabrics = Vec::new();
        for ((mut fabric, nodes), cables) in judged.into_iter().zip(cables) {
            match cables {
                Ok(cables) => fabric.locate(&nodes, &cables),
                Err(error) => fabric.notes.push(format!("cannot look up switch ports: {}", error.explain())),
            }
            fabrics.push(fabric);
        }
        fabrics
    }

    async fn ask_nodes(&mut self, ports: &FabricPorts, nodes: &[Node]) -> OwnNames {
        ask_nodes(nodes, &ports.all(), async |&port, NodeBatch { lids, done, total }| {
            let line = format!("asking the nodes through {}: {done} of {total}", place(port));
            let port = port.clone();
            let names =
                self.pool.run(NODE_BATCH_TIMEOUT, move |worker| ActivePort::open(worker, &port)?.ask_nodes(&lids));
            let names = self.progress.during(&line, names).await;
            names.unwrap_or_else(|fault| Err(fault.into())).map_err(|error| error.explain())
        })
        .await
    }
}

fn judge_fabric(ports: &FabricPorts, nodes: &[Node], own_names: &OwnNames, placeholders: &[String]) -> Fabric {
    let mut fabric = Fabric::judge(ports.sm_guid, nodes, own_names, placeholders);
    fabric.ports = ports.all().into_iter().map(place).collect();
    if !ports.sees_everything {
        let note = "this host is no full member of the default partition, so the SA may hide other nodes from it";
        fabric.notes.push(note.to_owned());
    }
    fabric
}

fn place(port: &LocalPort) -> Place {
    place_on(&port.adapter.identity, Some(port.number))
}

fn place_on(device: &Identity, port: Option<PortNumber>) -> Place {
    Place { device: device.name.to_string_lossy().into_owned(), port }
}
