//! `health`: whether this host has a lasting fault of its own. It calls no card and sends nothing to the fabric.

use std::time::Duration;

use super::client::Service;
use super::stdout;
use crate::app::protocol::{DaemonState, PATIENCE};
use crate::config::Sources;
use crate::engine::Verdict;
use crate::linux::calls::systemctl;
use crate::linux::device_age::device_age;
use crate::linux::pool::Pool;
use crate::linux::pulse;
use crate::linux::root::Root;
use crate::linux::{clock, sysfs};
use crate::model::{Exit, Fatal, Moment, Text};
use crate::output::health::{Finding, HostFault};

/// From a host's first device until udev has started the daemon.
const DAEMON_START: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Options {
    /// How long a fault may last; 0 fails for any
    #[arg(long, value_name = "SECONDS", default_value_t = 900)]
    grace: u32,
}

pub async fn run(pool: &Pool, own: Sources, options: &Options) -> Result<Exit, Fatal> {
    if own.format.is_some() || own.host.is_some() {
        return Err(Fatal::usage("health judges the service as it runs, so it takes no --format and no --host"));
    }
    let root = pool.root();
    let devices: Vec<Text> = sysfs::list(root).unwrap_or_default().into_iter().map(|(_, name)| name).collect();
    // Nothing starts the daemon on such a host, and it has no name to get wrong.
    if devices.is_empty() {
        return Ok(Exit::Right);
    }
    let (fault, since) = match Service::find(root).await {
        Service::Running(state) => match oldest_fault(&state) {
            Some((fault, since)) => (fault, Some(since)),
            None => return Ok(Exit::Right),
        },
        Service::Hung | Service::OtherRelease => (HostFault::DaemonHung, pulse::alive_until(root)),
        Service::Stopped => {
            let has_bad_settings = Service::Stopped.are_settings_refused(pool, &own).await;
            (HostFault::NoDaemon { has_bad_settings }, stopped_since(pool, &devices).await)
        }
    };
    let age = since.map(|since| clock::now().since(since));
    let is_lasting = age.unwrap_or_default() >= Duration::from_secs(options.grace.into());
    stdout::print(&format!("{}\n", Finding { fault, age, is_lasting }))?;
    Ok(if is_lasting { Exit::Wrong } else { Exit::Right })
}

/// What an SM holds, or fails to say, is no fault of this host.
fn oldest_fault(state: &DaemonState) -> Option<(HostFault, Moment)> {
    let of_cards = state.snapshot.rows.iter().filter_map(|row| {
        let fault = match row.verdict {
            Verdict::WrongCard => HostFault::WrongCard(row.device.clone()),
            Verdict::NoHostname => HostFault::NoHostname,
            _ => return None,
        };
        Some((fault, row.wrong_since.unwrap_or(state.snapshot.taken_at)))
    });
    let of_settings = state.has_refused_reload.then_some((HostFault::RefusedReload, state.snapshot.taken_at));
    of_cards.chain(of_settings).min_by_key(|(_, since)| *since)
}

/// Each source errs on the late side, so that a fault is never taken for older than it is.
async fn stopped_since(pool: &Pool, devices: &[Text]) -> Option<Moment> {
    let root = pool.root();
    let devices_came = first_seen(root, devices);
    if devices_came.is_some_and(|at| clock::now() < at + DAEMON_START) {
        return devices_came;
    }
    if let Some(since) = pulse::alive_until(root) {
        return Some(since);
    }
    match unit_changed_at(pool).await {
        None => devices_came,
        since => since,
    }
}

async fn unit_changed_at(pool: &Pool) -> Option<Moment> {
    if !systemctl::is_booted(pool.root()) {
        return None;
    }
    let line = pool.run(PATIENCE, |worker| systemctl::show(worker, "StateChangeTimestampMonotonic")).await.ok()??;
    let microseconds = line.split_once('=')?.1.trim().parse().ok()?;
    (microseconds > 0).then(|| Moment(Duration::from_micros(microseconds)))
}

/// Of the oldest device, and no earlier than the boot, whatever the wall clock has done.
fn first_seen(root: &Root, devices: &[Text]) -> Option<Moment> {
    let oldest = devices.iter().filter_map(|device| device_age(root, device)).max()?;
    Some(Moment(clock::now().0.saturating_sub(oldest)))
}
