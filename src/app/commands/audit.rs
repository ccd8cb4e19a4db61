//! `audit`: its steps. Each goes to all fabrics together, except for asking the nodes.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use super::client::Service;
use super::progress::Progress;
use super::stdout;
use super::survey::{self, DeviceReading, ask_all, linked_ports};
use crate::analysis::ask_nodes::{NodeBatch, OwnNames, ask_nodes};
use crate::analysis::audit::{Audit, Unaudited};
use crate::analysis::fabric::{Criteria, Fabric, FabricNote, Place};
use crate::analysis::host_list::HostList;
use crate::analysis::inventory::Expected;
use crate::config::Sources;
use crate::linux::calls::files;
use crate::linux::calls::port::ActivePort;
use crate::linux::pool::Pool;
use crate::model::{Exit, Fatal, Fault, Guid, Identity, LocalPort, PortNumber};
use crate::output::errors::Explain;
use crate::output::{self, audit_metrics, host_list};
use crate::wire::node_record::Node;

const IDENTIFY_TIMEOUT: Duration = Duration::from_secs(15);
const TABLE_TIMEOUT: Duration = Duration::from_secs(60);
const NODE_BATCH_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct Options {
    /// Also ask every adapter for its name, to find those that are stale at the SM; M_Key protection counts each read as a violation
    #[arg(long)]
    ask_nodes: bool,

    /// List every adapter, not only the bad ones
    #[arg(long, conflicts_with_all = ["hostlist", "prometheus"])]
    all: bool,

    /// Also find the hosts of LIST that are missing or short of adapters, as in 'gpu[001-128]' or @FILE
    #[arg(long, value_name = "LIST")]
    expect: Vec<String>,

    /// With --ask-nodes: print only the hosts that are stale at the SM, as a list for clush -w
    #[arg(long, requires = "ask_nodes", conflicts_with_all = ["json", "prometheus"])]
    hostlist: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,

    /// Print counts by fabric and problem, for node_exporter's textfile collector
    #[arg(long, conflicts_with = "json")]
    prometheus: bool,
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
    if own.format.is_some() || own.host.is_some() {
        return Err(Fatal::usage("audit names no device, so it takes neither --format nor --host"));
    }
    let expected = expected_hosts(&options.expect)?;
    let service = Service::find(pool.root()).await;
    let sources = service.complete(pool, own).await?;
    let (settings, _) = sources.settings()?;
    let memory = service.memory(pool.root(), &sources);
    let mut devices = survey::read_devices(pool, survey::list_devices(pool)?).await;
    for device in devices.iter_mut().filter(|device| memory.read_only.contains(&device.identity.id)) {
        // What the kernel shows for these is not what the fabric is told.
        device.text = Err(Fault::Unsettled);
    }
    let criteria = Criteria {
        placeholders: settings.placeholders,
        ignored: settings.audit_ignore,
        expected,
        lists_all: options.all,
    };
    let mut auditor = Auditor { pool, criteria: &criteria, progress: Progress::new(), unaudited: Vec::new() };
    let fabrics = auditor.find_fabrics(&devices).await;
    let fabrics = auditor.judge(&fabrics, &devices, options.ask_nodes).await;
    drop(auditor.progress);
    let audit = Audit::new(fabrics, auditor.unaudited, criteria.expected.as_ref());
    stdout::print(&match options {
        Options { json: true, .. } => output::json(&audit)?,
        Options { prometheus: true, .. } => audit_metrics::metrics(&audit),
        Options { hostlist: true, .. } => {
            let (list, remarks) = host_list::stale_hosts(&audit, criteria.expected.as_ref());
            std::io::stderr().write_all(remarks.as_bytes()).ok();
            list
        }
        _ => audit.to_string(),
    })?;
    Ok(audit.verdict)
}

fn expected_hosts(arguments: &[String]) -> Result<Option<Expected>, Fatal> {
    if arguments.is_empty() {
        return Ok(None);
    }
    let mut list = HostList::default();
    for argument in arguments {
        let file = argument.strip_prefix('@');
        let text = match file {
            Some(file) => read_text(file).map_err(|error| Fatal::usage(host_list::unreadable(file, &error)))?,
            None => argument.clone(),
        };
        list.add(&text).map_err(|error| Fatal::usage(host_list::refusal(file, &error)))?;
    }
    Expected::new(list.into_names()).map(Some).ok_or_else(|| Fatal::usage("--expect: the list has no hosts"))
}

fn read_text(file: &str) -> io::Result<String> {
    String::from_utf8(files::read_at_start(Path::new(file))?)
        .map_err(|_| io::Error::other("it is not UTF-8 text; save it as UTF-8"))
}

struct Auditor<'a> {
    pool: &'a Pool,
    criteria: &'a Criteria,
    progress: Progress,
    unaudited: Vec<Unaudited>,
}

impl Auditor<'_> {
    fn active_ports(&mut self, devices: &[DeviceReading]) -> Vec<LocalPort> {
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

    async fn find_fabrics(&mut self, devices: &[DeviceReading]) -> Vec<FabricPorts> {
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

    async fn judge(&mut self, fabrics: &[FabricPorts], devices: &[DeviceReading], asks_nodes: bool) -> Vec<Fabric> {
        let subjects = fabrics.iter().map(|ports| (ports.best.clone(), ())).collect();
        let tables = ask_all(self.pool, subjects, TABLE_TIMEOUT, |sa, ()| sa.nodes());
        let tables = self.progress.during("reading the SA's node table", tables).await;
        let (mut judged, mut subjects) = (Vec::new(), Vec::new());
        for (ports, table) in fabrics.iter().zip(tables) {
            match table {
                Ok(nodes) => {
                    let mut own_names =
                        if asks_nodes { self.ask_nodes(ports, &nodes).await } else { OwnNames::default() };
                    add_own_cards(&mut own_names, ports, devices);
                    let fabric = judge_fabric(ports, &nodes, &own_names, self.criteria);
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
                Err(error) => fabric.notes.push(FabricNote::NoCables(error)),
            }
            fabrics.push(fabric);
        }
        fabrics
    }

    async fn ask_nodes(&mut self, ports: &FabricPorts, nodes: &[Node]) -> OwnNames {
        ask_nodes(nodes, &self.criteria.ignored, &ports.all(), async |&port, NodeBatch { lids, done, total }| {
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

/// This host's cards need no asking, unless they answered already.
fn add_own_cards(own_names: &mut OwnNames, ports: &FabricPorts, devices: &[DeviceReading]) {
    for LocalPort { adapter, .. } in ports.all() {
        let Some(device) = devices.iter().find(|device| device.identity == adapter.identity) else { continue };
        let (Ok(text), false) = (&device.text, adapter.properties.is_virtual) else { continue };
        let answer = own_names.answers.entry(adapter.properties.guid).or_default();
        if answer.is_none() {
            *answer = Some(text.clone());
        }
    }
}

fn judge_fabric(ports: &FabricPorts, nodes: &[Node], own_names: &OwnNames, criteria: &Criteria) -> Fabric {
    let mut fabric = Fabric::judge(ports.sm_guid, nodes, own_names, criteria);
    fabric.ports = ports.all().into_iter().map(place).collect();
    if !ports.sees_everything {
        fabric.notes.push(FabricNote::PartialView);
    }
    fabric
}

fn place(port: &LocalPort) -> Place {
    place_on(&port.adapter.identity, Some(port.number))
}

fn place_on(device: &Identity, port: Option<PortNumber>) -> Place {
    Place { device: device.name.to_string_lossy().into_owned(), port }
}
