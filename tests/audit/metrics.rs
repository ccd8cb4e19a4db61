//! The metrics. `tests/promtool/run` has promtool judge the same text.

use std::collections::BTreeMap;
use std::time::Duration;

use nodedescd::engine::{Actions, Counters, Reason, Row, Verdict};
use nodedescd::model::{DeviceId, Guid, Moment, PortError, SaError, Text};
use nodedescd::output::prometheus::{DaemonCondition, HostFacts, metrics};
use nodedescd::output::{Report, Source};
use nodedescd::wire::node_record::NodeKind::Switch;
use nodedescd::wire::port_info_record::Speed::{Qdr, Sdr};

use crate::HOSTILE;
use crate::cards::{card, connectx};
use crate::links::{link, port};

fn at(seconds: u64) -> Moment {
    Moment(Duration::from_secs(seconds))
}

fn report(source: Source) -> Report {
    let (name, hostile) = (Text::new("node07 mlx5_0"), Text::new(HOSTILE));
    let right = Row {
        id: DeviceId(0),
        device: Text::new("mlx5_0"),
        port: Some(1),
        guid: Some(Guid(0x0002_c903_00a1_b2c3)),
        attachment: None,
        wanted: Some(name.clone()),
        card: Some(name.clone()),
        sm: Some(name),
        verdict: Verdict::Right,
        reason: None,
        is_pending: false,
        actions: Actions::default(),
        asked_at: Some(at(100)),
    };
    let stale = Row { port: Some(2), sm: Some(hostile.clone()), verdict: Verdict::Stale, ..right.clone() };
    let unread =
        Row { device: hostile, port: None, sm: None, verdict: Verdict::Unverified, asked_at: None, ..right.clone() };
    let unread = Row { reason: Some(Reason::FirmwareHung), ..unread };
    Report { rows: vec![right, stale, unread], source, notes: Vec::new(), sm_guids: BTreeMap::new(), cards: None }
}

#[test]
fn every_metric_is_as_in_the_sample_that_promtool_checks() {
    let mut report = report(Source::Daemon(at(142)));
    let slow = link("", port(Sdr, Qdr, Qdr), port(Sdr, Qdr, Qdr), Switch, b"leaf");
    report.cards = Some(vec![card(connectx(Some("16.35.4030")), vec![slow])]);
    let counters = Counters { writes: 5, repairs: 3, overwrites: 2 };
    let daemon = DaemonCondition::Running { counters, has_refused_reload: true };
    let host = HostFacts { daemon, are_settings_refused: false, devices: Some(2) };
    assert_eq!(metrics(&host, Some(&report)), include_str!("../promtool/sample.prom"));
}

#[test]
fn without_a_daemon_that_answers_there_are_no_counts_and_no_ages() {
    let host = HostFacts { daemon: DaemonCondition::Hung, are_settings_refused: false, devices: Some(2) };
    let text = metrics(&host, Some(&report(Source::Fresh)));
    assert!(text.contains("port_verdict{") && !text.contains("_total") && !text.contains("_age_"), "{text}");
    assert!(text.contains("\nnodedescd_daemon_running 0\n") && text.contains("\nnodedescd_daemon_hung 1\n"));
}

#[test]
fn a_host_where_nothing_works_still_has_metrics() {
    let host = HostFacts { daemon: DaemonCondition::Stopped, are_settings_refused: true, devices: None };
    assert_eq!(metrics(&host, None), include_str!("../promtool/broken-host.prom"));
}

#[test]
fn a_daemon_of_another_release_is_neither_running_nor_hung() {
    let text =
        metrics(&HostFacts { daemon: DaemonCondition::OtherRelease, are_settings_refused: false, devices: None }, None);
    for line in ["daemon_running 0", "daemon_hung 0", "daemon_other_release 1"] {
        assert!(text.contains(&format!("\nnodedescd_{line}\n")), "{text}");
    }
}

#[test]
fn only_the_hosts_own_fault_makes_a_port_unverifiable() {
    let scrape = |error| {
        let mut report = report(Source::Fresh);
        report.rows[2].reason = Some(Reason::Sa(error));
        metrics(
            &HostFacts { daemon: DaemonCondition::Stopped, are_settings_refused: false, devices: None },
            Some(&report),
        )
    };
    assert!(scrape(PortError::NoUmad.into()).contains(",cause=\"no-umad\"} 1"));
    for error in [SaError::Silent, SaError::Ignored, SaError::Busy, PortError::NotRoot.into(), PortError::Moved.into()]
    {
        assert!(!scrape(error).contains("unverifiable"));
    }
}
