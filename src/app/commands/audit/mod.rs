//! `audit`: its options and its steps.

mod fabrics;
mod inputs;
mod ports;

use std::io::Write;
use std::path::PathBuf;

use self::fabrics::FabricReader;
use super::client::Service;
use super::{stdout, textfile};
use crate::analysis::audit::Audit;
use crate::analysis::criteria::Criteria;
use crate::analysis::expected::Expected;
use crate::config::Sources;
use crate::linux::pool::Pool;
use crate::model::{Exit, Fatal};
use crate::naming::HostWords;
use crate::output;

#[derive(clap::Args)]
pub struct Options {
    /// Show only these hosts' adapters, good and bad, with their switch ports; takes host lists too
    #[arg(value_name = "HOST")]
    hosts: Vec<String>,

    /// Also ask every adapter for its name, to find those that are stale at the SM; M_Key protection counts each read as a violation
    #[arg(long)]
    ask_nodes: bool,

    /// List every adapter, not only the bad ones
    #[arg(long, conflicts_with_all = ["hostlist", "prometheus"])]
    all: bool,

    /// Also find the hosts that are missing, short of ports, or not in LIST, as in 'gpu[001-128]', @FILE or @-
    #[arg(long, value_name = "LIST")]
    expect: Vec<String>,

    /// Audit only the fabrics of this device; can be repeated
    #[arg(long = "device", value_name = "DEVICE")]
    devices: Vec<String>,

    /// Take the names of switches, and the former names of adapters, from this file of infiniband-diags
    #[arg(long, value_name = "FILE")]
    node_name_map: Option<PathBuf>,

    /// Print only the hosts that are known to have a nameless or stale adapter, as a list for clush -w
    #[arg(long, conflicts_with_all = ["json", "prometheus"])]
    hostlist: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,

    /// Print counts by fabric and problem, for node_exporter's textfile collector
    #[arg(long, conflicts_with = "json")]
    prometheus: bool,

    /// With --prometheus: replace FILE with the metrics, whole or not at all
    #[arg(long, value_name = "FILE", requires = "prometheus")]
    textfile: Option<PathBuf>,
}

pub async fn run(pool: &Pool, own: Sources, options: &Options) -> Result<Exit, Fatal> {
    if own.format.is_some() || own.host.is_some() {
        return Err(Fatal::usage("audit names no device, so it takes neither --format nor --host"));
    }
    let (expected, selected) = (inputs::expected_hosts(&options.expect)?, inputs::selected_hosts(&options.hosts)?);
    let node_name_map = options.node_name_map.as_deref().map(inputs::node_name_map).transpose()?;
    let service = Service::find(pool.root()).await;
    let sources = service.complete(pool, own).await?;
    let (settings, _) = sources.settings()?;
    let read_only = service.memory(pool.root(), &sources).read_only;
    let host = ports::survey(pool, &options.devices, &settings.rules, |device| read_only.contains(&device)).await?;
    let mut ignored = settings.audit_ignore;
    host.excluded_adapters.iter().for_each(|&guid| ignored.add(guid));
    let host_words = HostWords::new(&settings.rules);
    let criteria = Criteria {
        expected: Expected::new(expected, &host_words),
        selected: Expected::new(selected, &host_words),
        host_words,
        placeholders: settings.placeholders,
        ignored,
        node_name_map: node_name_map.unwrap_or_default(),
        lists_all: options.all,
        own_hostname: host.name.clone(),
        own_adapters: host.adapters.clone(),
    };
    let audit = FabricReader::new(pool, &criteria, options.ask_nodes).audit(host).await;
    if let Some(path) = &options.textfile {
        // The file holds the verdict.
        return textfile::write(path, &output::audit::metrics(&audit)).map(|()| Exit::Right);
    }
    print(&audit, &criteria, options)?;
    Ok(audit.verdict)
}

fn print(audit: &Audit, criteria: &Criteria, options: &Options) -> Result<(), Fatal> {
    stdout::print(&match options {
        Options { json: true, .. } => output::json(audit)?,
        Options { prometheus: true, .. } => output::audit::metrics(audit),
        Options { hostlist: true, .. } => {
            let (list, omissions) = output::audit::hosts_to_fix(audit, criteria);
            std::io::stderr().write_all(omissions.as_bytes()).ok();
            list
        }
        _ => audit.to_string(),
    })
}
