//! The status as metrics, in Prometheus's text format.

use super::card_metrics::card_metrics;
use super::exposition::{family, label};
use super::report::Report;
use crate::engine::{Counters, Reason, Row, Verdict};
use crate::model::{PortError, SaError, Text};

#[derive(Clone, Copy, Debug)]
pub enum DaemonCondition {
    Running {
        counters: Counters,
        has_refused_reload: bool,
    },
    /// It exists, and does not answer.
    Hung,
    /// It has not been restarted since an upgrade, and we cannot understand it.
    OtherRelease,
    Stopped,
}

/// What is known even where no port can be judged.
#[derive(Clone, Copy, Debug)]
pub struct HostFacts {
    pub daemon: DaemonCondition,
    pub are_settings_refused: bool,
    /// `None` if they cannot be listed.
    pub devices: Option<usize>,
}

/// `report` is `None` if an error kept the ports from being judged.
pub fn metrics(host: &HostFacts, report: Option<&Report>) -> String {
    let flag = |is_so: bool| [(Vec::new(), f64::from(u8::from(is_so)))];
    let is_running = matches!(host.daemon, DaemonCondition::Running { .. });
    let has_refused = matches!(host.daemon, DaemonCondition::Running { has_refused_reload: true, .. });
    [
        family("devices", "RDMA devices on this host.", host.devices.map(|count| (Vec::new(), count as f64))),
        family("daemon_running", "Whether the daemon is running and answers.", flag(is_running)),
        family(
            "daemon_hung",
            "Whether a daemon exists and does not answer.",
            flag(matches!(host.daemon, DaemonCondition::Hung)),
        ),
        family(
            "daemon_other_release",
            "Whether the daemon is of another release, and needs a restart.",
            flag(matches!(host.daemon, DaemonCondition::OtherRelease)),
        ),
        family("settings_refused", "Whether a start would refuse the settings.", flag(host.are_settings_refused)),
        family("reload_refused", "Whether the daemon refused its last reload.", flag(has_refused)),
        family("status_failed", "Whether an error kept the ports from being judged.", flag(report.is_none())),
        if let DaemonCondition::Running { counters, .. } = host.daemon {
            counter_metrics(counters)
        } else {
            String::new()
        },
        report.map(port_metrics).unwrap_or_default(),
    ]
    .concat()
}

fn port_metrics(report: &Report) -> String {
    let verdict = |row: &Row| (labels_of(row, [label("verdict", Some(row.verdict))]), 1.0);
    let names = |row: &Row| {
        let name = |key, text: &Option<Text>| label(key, text.as_ref().map(Text::to_string_lossy));
        let labels =
            [label("guid", row.guid), name("wanted", &row.wanted), name("card", &row.card), name("sm", &row.sm)];
        (labels_of(row, labels), 1.0)
    };
    let age = |row: &Row| Some((labels_of(row, []), report.age(row)?.as_secs() as f64));
    let unverifiable = |row: &Row| Some((labels_of(row, [label("cause", Some(why_unverifiable(row)?))]), 1.0));
    let rows = || report.rows.iter();
    [
        family("port_verdict", "Always 1; the label is the port's verdict.", rows().map(verdict)),
        family("port_info", "Always 1; the labels are the copies of the port's name.", rows().map(names)),
        family(
            "port_unverifiable",
            "Always 1; the label is the host's own fault that keeps the port unverified.",
            rows().filter_map(unverifiable),
        ),
        family("port_verdict_age_seconds", "Time since the daemon last asked the SA.", rows().filter_map(age)),
        report.cards.as_deref().map(card_metrics).unwrap_or_default(),
    ]
    .concat()
}

/// The cause, if the port is `unverified` by a fault of this host's and not of the SM's.
pub fn why_unverifiable(row: &Row) -> Option<&'static str> {
    match row.reason.as_ref().filter(|_| row.verdict == Verdict::Unverified)? {
        Reason::Sa(SaError::Port(PortError::NoUmad)) => Some("no-umad"),
        Reason::Sa(SaError::Port(PortError::Fault(_))) => Some("cannot-ask"),
        Reason::Unreadable(_) => Some("unreadable"),
        Reason::FirmwareHung => Some("firmware-hung"),
        Reason::WriteFailed(_) => Some("write-failed"),
        _ => None,
    }
}

fn counter_metrics(counters: Counters) -> String {
    let count = |count: u64| [(Vec::new(), count as f64)];
    [
        family("writes_total", "Names that the daemon wrote to a card.", count(counters.writes)),
        family("repairs_total", "Times that an SM was stale and was brought to agree.", count(counters.repairs)),
        family("overwrites_total", "Times that another program replaced a name.", count(counters.overwrites)),
    ]
    .concat()
}

fn labels_of(row: &Row, more: impl IntoIterator<Item = String>) -> Vec<String> {
    [label("device", Some(row.device.to_string_lossy())), label("port", row.port)].into_iter().chain(more).collect()
}
