//! `status`: how the names stand. It changes nothing.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::time::Duration;

use super::client::{self, Service};
use super::look::look;
use super::progress::Progress;
use super::survey::{self, ask_all, linked_ports};
use super::{hardware, stdout, textfile};
use crate::app::runtime::Stop;
use crate::config::Sources;
use crate::engine::{Reason, Row, Verdict};
use crate::linux::pool::Pool;
use crate::linux::root::Root;
use crate::linux::{clock, sysfs};
use crate::model::{DeviceId, Exit, Fatal, Guid, Moment, PortNumber, Printable, Text};
use crate::output::advice::Note;
use crate::output::prometheus::{self, DaemonCondition, HostFacts};
use crate::output::{self, Report, Source};

/// Enough for two unanswered queries and a look at why.
pub const TIMEOUT: Duration = Duration::from_secs(10);
/// For an SA that has just answered another query.
const SM_GUID_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct Options {
    /// Show only these devices
    #[arg(value_name = "DEVICE")]
    devices: Vec<String>,

    /// Add models, firmware, link speeds and what limits them
    #[arg(short, long)]
    verbose: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,

    /// Print metrics for node_exporter's textfile collector
    #[arg(long, conflicts_with = "json")]
    prometheus: bool,

    /// With --prometheus: replace FILE with the metrics, whole or not at all
    #[arg(long, value_name = "FILE", requires = "prometheus")]
    textfile: Option<PathBuf>,

    /// With --textfile: do so again at this interval, until stopped
    #[arg(long, value_name = "SECONDS", requires = "textfile", value_parser = clap::value_parser!(u32).range(1..))]
    interval: Option<u32>,
}

impl Options {
    fn shows(&self, device: &Text) -> bool {
        self.devices.is_empty() || self.devices.iter().any(|name| name.as_bytes() == device.as_bytes())
    }
}

pub async fn run(pool: &Pool, own: Sources, options: &Options) -> Result<Exit, Fatal> {
    let Some(seconds) = options.interval else { return run_once(pool, &own, options).await };
    let mut stop = Stop::catch()?;
    let repeat = async {
        loop {
            run_once(pool, &own, options).await?;
            tokio::time::sleep(Duration::from_secs(seconds.into())).await;
        }
    };
    tokio::select! {
    failed = repeat => failed,
    () = stop.arrival() => Ok(Exit::Right),
    }
}

async fn run_once(pool: &Pool, own: &Sources, options: &Options) -> Result<Exit, Fatal> {
    let deadline = clock::now() + TIMEOUT;
    let service = Service::find(pool.root()).await;
    let report = gather(pool, &service, own.clone(), options, deadline).await;
    if options.prometheus {
        // A scrape matters most when things are broken, so an error comes after it.
        let paths = hardware::pcie_paths(pool, report.as_ref().map_or(&[], |report| &report.rows)).await;
        let host = host_facts(pool, &service, own).await;
        let metrics = prometheus::metrics(&host, report.as_ref().ok()) + &output::pcie_metrics(&paths);
        if let Some(path) = &options.textfile {
            // The file holds the verdicts, and says if there are none.
            return textfile::write(path, &metrics).map(|()| Exit::Right);
        }
        stdout::print(&metrics)?;
        return Ok(report?.exit());
    }
    let report = report?;
    stdout::print(&if options.json { output::json(&report)? } else { report.to_string() })?;
    Ok(report.exit())
}

async fn gather(
    pool: &Pool,
    service: &Service,
    own: Sources,
    options: &Options,
    deadline: Moment,
) -> Result<Report, Fatal> {
    let root = pool.root();
    check_devices_exist(root, &options.devices)?;
    let daemon = service.state_for(&own);
    let (mut report, sources) = match service.state() {
        // Every host may be scraped every few seconds, which no SA should have to feel.
        Some(state) if options.prometheus || daemon.is_some() && !root.is_privileged() => {
            if own != Sources::default() && root.is_privileged() {
                service.complete(pool, own).await?.settings()?;
            }
            (Report::new(state.snapshot.clone(), Source::Daemon(state.snapshot.taken_at)), None)
        }
        _ => {
            let sources = service.complete(pool, own).await?;
            let chosen: Vec<Text> = options.devices.iter().map(Text::new).collect();
            let chosen = (!chosen.is_empty()).then_some(chosen.as_slice());
            let timeout = deadline.since(clock::now()).max(survey::CARD_TIMEOUT);
            let mut snapshot =
                look(pool, sources.settings()?.0, service.memory(root, &sources), chosen, timeout).await?;
            if let Some(state) = daemon.filter(|state| client::are_in_force(&sources, state)) {
                adopt_reasons(&mut snapshot.rows, &state.snapshot.rows);
            }
            (Report::new(snapshot, Source::Fresh), Some(sources))
        }
    };
    let mut notes = if options.prometheus { Vec::new() } else { service.notes(pool, sources.as_ref()).await? };
    if let (Some(state), None) = (service.state(), &sources) {
        notes.extend(state.host_error.clone().map(Note::Settings));
        notes.push(Note::FromDaemon);
    }
    report.rows.retain(|row| options.shows(&row.device));
    if report.source == Source::Fresh && !options.json && !options.prometheus {
        report.sm_guids = sm_guids(pool, &report.rows).await?;
    }
    if options.verbose {
        let mut devices = survey::list_devices(pool)?;
        devices.retain(|device| options.shows(&device.identity.name));
        report.cards = Some(hardware::gather(pool, survey::read_devices(pool, devices).await, &report.rows).await);
    }
    if report.rows.is_empty() {
        client::notes_without_devices(root, &mut notes);
    }
    report.notes.extend(notes);
    Ok(report)
}

fn check_devices_exist(root: &Root, names: &[String]) -> Result<(), Fatal> {
    if names.is_empty() {
        return Ok(());
    }
    // A listing that fails is reported by whoever looks next.
    let Ok(present) = sysfs::list(root) else { return Ok(()) };
    match names.iter().find(|name| !present.iter().any(|(_, device)| device.as_bytes() == name.as_bytes())) {
        Some(name) => Err(Fatal::usage(format!(
            "this host has no RDMA device \"{}\"; `nodedescd status` lists them",
            Printable(name)
        ))),
        None => Ok(()),
    }
}

/// Which SM each port has, where there are several ports to tell apart. Only SAs that have just answered are asked.
async fn sm_guids(pool: &Pool, rows: &[Row]) -> Result<BTreeMap<(DeviceId, PortNumber), Guid>, Fatal> {
    if rows.iter().filter(|row| row.attachment.is_some()).count() < 2 {
        return Ok(BTreeMap::new());
    }
    let (mut places, mut ports) = (Vec::new(), Vec::new());
    let mut devices = survey::list_devices(pool)?;
    devices.retain(|device| rows.iter().any(|row| row.id == device.identity.id && row.sm.is_some()));
    for device in &survey::read_devices(pool, devices).await {
        for (number, port) in linked_ports(device) {
            let id = device.identity.id;
            let has_answered = rows.iter().any(|row| (row.id, row.port) == (id, Some(number)) && row.sm.is_some());
            if let (Ok(port), true) = (port, has_answered) {
                places.push((id, number));
                ports.push((port, ()));
            }
        }
    }
    let answers = ask_all(pool, ports, SM_GUID_TIMEOUT, |sa, ()| sa.sm_guid());
    let answers = Progress::new().during("asking which fabric each port is on", answers).await;
    Ok(places.into_iter().zip(answers).filter_map(|(place, guid)| Some((place, guid.ok()?))).collect())
}

async fn host_facts(pool: &Pool, service: &Service, own: &Sources) -> HostFacts {
    HostFacts {
        daemon: match service {
            Service::Running(state) => DaemonCondition::Running {
                counters: state.snapshot.counters,
                has_refused_reload: state.has_refused_reload,
            },
            Service::Hung => DaemonCondition::Hung,
            Service::OtherRelease => DaemonCondition::OtherRelease,
            Service::Stopped => DaemonCondition::Stopped,
        },
        are_settings_refused: service.are_settings_refused(pool, own).await,
        devices: sysfs::list(pool.root()).ok().map(|devices| devices.len()),
    }
}

/// Where we would advise a repair that the daemon is at already, says what it is doing.
fn adopt_reasons(rows: &mut [Row], daemons: &[Row]) {
    let daemons: HashMap<_, &Row> = daemons.iter().map(|row| ((row.id, row.port), row)).collect();
    for row in rows {
        // The daemon has one row for a card whose first write has kept it from learning the ports.
        let Some(daemons) = daemons.get(&(row.id, row.port)).or(daemons.get(&(row.id, None))) else { continue };
        let is_at_it = daemons.verdict == row.verdict || row.verdict == Verdict::Stale;
        if row.reason == Some(Reason::NotMended) && daemons.reason.is_some() && is_at_it {
            row.reason = daemons.reason.clone();
        }
    }
}
