//! The metrics. `tests/promtool/run` has promtool judge the same text.

use std::time::Duration;

use nodedescd::engine::Counters;
use nodedescd::ids::Guid;
use nodedescd::report::prometheus::{Daemon, metrics};
use nodedescd::report::{Report, Row, Verdict};
use nodedescd::time::Moment;
use nodedescd::wire::node_record::NodeKind::Switch;
use nodedescd::wire::port_info_record::Speed::{Qdr, Sdr};

use crate::HOSTILE;
use crate::cards::{card, connectx};
use crate::links::{link, port};

fn at(seconds: u64) -> Moment {
    Moment(Duration::from_secs(seconds))
}

fn rows() -> Vec<Row> {
    let (name, hostile) = ("node07 mlx5_0".to_owned(), String::from_utf8_lossy(HOSTILE).into_owned());
    let right = Row {
        device: "mlx5_0".to_owned(),
        port: Some(1),
        guid: Guid(0x0002_c903_00a1_b2c3),
        lid: None,
        wanted: Some(name.clone()),
        card: name.clone(),
        sm: Some(name),
        verdict: Verdict::Right,
        advice: None,
        asked_at: Some(at(100)),
    };
    let stale = Row { port: Some(2), sm: Some(hostile.clone()), verdict: Verdict::Stale, ..right.clone() };
    let unread =
        Row { device: hostile, port: None, sm: None, verdict: Verdict::Unverified, asked_at: None, ..right.clone() };
    vec![right, stale, unread]
}

#[test]
fn every_metric_is_as_in_the_sample_that_promtool_checks() {
    let rows = rows();
    let mut report = Report::new(rows.clone(), Vec::new());
    let slow = link("", port(Sdr, Qdr, Qdr), port(Sdr, Qdr, Qdr), Switch, b"leaf");
    report.cards = Some(vec![card(connectx(Some("16.35.4030")), vec![slow])]);
    let daemon = Daemon { counters: Counters { writes: 5, repairs: 3, overwrites: 2 }, rows: &rows, now: at(142) };
    assert_eq!(metrics(&report, Some(&daemon)), include_str!("../promtool/sample.prom"));
}

#[test]
fn without_a_daemon_there_are_no_counts_and_no_ages() {
    let text = metrics(&Report::new(rows(), Vec::new()), None);
    let names: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix("# TYPE nodedescd_")).collect();
    assert_eq!(names, ["daemon_running gauge", "port_verdict gauge", "port_info gauge"]);
    assert!(text.contains("\nnodedescd_daemon_running 0\n"));
}
