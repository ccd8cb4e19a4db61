//! The status table and its JSON.

use std::collections::BTreeMap;
use std::time::Duration;

use nodedescd::engine::{Actions, Reason, Row, Verdict};
use nodedescd::model::{Attachment, DeviceId, Exit, Guid, Lid, Moment, SaError, Text};
use nodedescd::output::advice::Note;
use nodedescd::output::errors::Explain;
use nodedescd::output::{Report, Source};

fn row(device: &str, verdict: Verdict, sm: Option<&str>, reason: Option<Reason>) -> Row {
    Row {
        id: DeviceId(0),
        device: Text::new(device),
        port: Some(1),
        guid: Some(Guid(0x0002_c903_00a1_b2c3)),
        attachment: sm.map(|_| Attachment { lid: Lid(7), lmc: 0, sm_lid: Lid(1) }),
        wanted: Some(Text::new(format!("node07 {device}"))),
        card: Some(Text::new(format!("node07 {device}"))),
        sm: sm.map(Text::new),
        verdict,
        reason,
        asked_at: sm.map(|_| Moment::BOOT),
        is_pending: false,
        actions: Actions::default(),
    }
}

fn report(rows: Vec<Row>) -> Report {
    Report { rows, source: Source::Fresh, notes: Vec::new(), sm_guids: BTreeMap::new(), cards: None }
}

#[test]
fn the_table_spells_out_only_what_differs_and_obeys_no_text() {
    let rows = vec![
        row("mlx5_0", Verdict::Right, Some("node07 mlx5_0"), None),
        row("mlx5_1", Verdict::Stale, Some("a\x1b[2J\n\u{9b}\u{202e}"), Some(Reason::NotMended)),
        row("mlx5_2", Verdict::Stale, Some(""), Some(Reason::NotMended)),
        row("mlx5_3", Verdict::Down, None, None),
    ];
    insta::assert_snapshot!(Report { notes: vec![Note::Settings("a note".to_owned())], ..report(rows) }, @r#"
    4 ports: 1 right, 2 stale, 1 down

    DEVICE  PORT  VERDICT  WANTED           CARD  SM
    mlx5_0  1     right    "node07 mlx5_0"  same  same
    mlx5_1  1     stale    "node07 mlx5_1"  same  "a\u{1b}[2J\n\u{9b}\u{202e}"
    mlx5_2  1     stale    "node07 mlx5_2"  same  ""
    mlx5_3  1     down     "node07 mlx5_3"  same  -

    mlx5_1 port 1, mlx5_2 port 1: run nodedescd --once to make the SM read the card again
    note: a note
    "#);
}

#[test]
fn json_keeps_its_documented_shape() {
    let report = report(vec![row("mlx5_0", Verdict::WrongCard, Some("x"), None)]);
    let port = serde_json::json!({
        "device": "mlx5_0", "port": 1, "guid": "0x0002c90300a1b2c3", "lid": 7, "wanted": "node07 mlx5_0",
        "card": "node07 mlx5_0", "sm": "x", "verdict": "wrong-card", "advice": null,
    });
    assert_eq!(
        serde_json::to_value(report).unwrap(),
        serde_json::json!({"verdict": "wrong", "ports": [port], "notes": []})
    );
}

#[test]
fn wrong_outweighs_unverified_and_that_outweighs_right() {
    use Verdict::{Down, Ethernet, ReadOnly, Right, Stale, Unverified};
    let exit = |verdicts: &[Verdict]| report(verdicts.iter().map(|&v| row("d", v, None, None)).collect()).exit();
    assert_eq!([exit(&[]), exit(&[Right, Down, Ethernet, ReadOnly])], [Exit::Right; 2]);
    assert_eq!(exit(&[Right, Unverified]), Exit::Unverified);
    assert_eq!(exit(&[Stale, Unverified]), Exit::Wrong);
}

#[test]
fn the_daemons_verdicts_have_their_age_and_say_what_it_is_doing() {
    let notifying = Reason::Notifying { traps: 2, rewrites: 1, next: Duration::from_secs(6) };
    let rows =
        vec![row("mlx5_0", Verdict::Stale, Some("x"), Some(notifying)), row("mlx5_1", Verdict::Down, None, None)];
    let report = Report { source: Source::Daemon(Moment(Duration::from_secs(42))), ..report(rows) };
    insta::assert_snapshot!(report, @r#"
    2 ports: 1 stale, 1 down

    DEVICE  PORT  VERDICT  WANTED           CARD  SM   AGE
    mlx5_0  1     stale    "node07 mlx5_0"  same  "x"  42 s
    mlx5_1  1     down     "node07 mlx5_1"  same  -

    mlx5_0 port 1:
      the SM has not read the card after 2 traps; next try in 6 s. If this lasts, look for trap 144 in
      its log
    "#);
    assert_eq!(serde_json::to_value(report).unwrap()["ports"][0]["age_seconds"], 42);
}

#[test]
fn no_status_of_an_sa_is_only_a_number() {
    let standard = [0x0002, 0x0004, 0x0008, 0x001c, 0x0200, 0x0400, 0x0500, 0x0600, 0x0700];
    let words = |status| SaError::Rejected(status).explain().split(" (status").next().unwrap().to_owned();
    let distinct: std::collections::BTreeSet<String> = standard.into_iter().chain([0x7f00]).map(words).collect();
    assert_eq!(distinct.len(), standard.len() + 1, "{distinct:?}");
}

const FACTORY: &str = "MT4129 ConnectX7   Mellanox Technologies";

/// Every other port is stale, and each is due for its next trap at another time.
fn large_host(host: &str, devices: u64) -> Report {
    let port = |number: u64| {
        let (device, name) = (format!("mlx5_{number}"), format!("{host} mlx5_{number}"));
        let notifying = Reason::Notifying { traps: 2, rewrites: 1, next: Duration::from_secs(6 + number) };
        let row = match number % 2 {
            0 => row(&device, Verdict::Right, Some(&name), None),
            _ => row(&device, Verdict::Stale, Some(FACTORY), Some(notifying)),
        };
        Row { id: DeviceId(number), wanted: Some(Text::new(&name)), card: Some(Text::new(&name)), ..row }
    };
    let sm_guids = (0..devices).map(|number| ((DeviceId(number), 1), Guid(0xa0 + number % 2))).collect();
    Report { sm_guids, ..report((0..devices).map(port).collect()) }
}

#[test]
fn long_names_move_under_their_row_and_fabrics_are_told_apart() {
    insta::assert_snapshot!(large_host("gpu-rack12-node07", 4), @r#"
    4 ports: 2 right, 2 stale

    DEVICE  PORT  FABRIC  VERDICT  WANTED                      CARD  SM
    mlx5_0  1     1       right    "gpu-rack12-node07 mlx5_0"  same  same
    mlx5_1  1     2       stale    "gpu-rack12-node07 mlx5_1"  same  other
      SM      "MT4129 ConnectX7   Mellanox Technologies"
    mlx5_2  1     1       right    "gpu-rack12-node07 mlx5_2"  same  same
    mlx5_3  1     2       stale    "gpu-rack12-node07 mlx5_3"  same  other
      SM      "MT4129 ConnectX7   Mellanox Technologies"

    fabric 1: its SM is 0x00000000000000a0, at LID 1
    fabric 2: its SM is 0x00000000000000a1, at LID 1
    mlx5_1 port 1, mlx5_3 port 1:
      the SM has not read the card after 2 traps; next try in 7 s. If this lasts, look for trap 144 in
      its log
    "#);
}

#[test]
fn any_host_fits_100_columns_and_loses_no_name() {
    for (length, devices) in (1..=55).flat_map(|length| [(length, 15), (length, 160)]) {
        let host = "h".repeat(length);
        let notes = vec![Note::StockDaemon];
        let screen = Report { source: Source::Daemon(Moment::BOOT), notes, ..large_host(&host, devices) }.to_string();
        assert!(screen.lines().all(|line| line.len() <= 100), "{screen}");
        assert!(screen.contains(&format!("\"{host} mlx5_14\"")), "{screen}");
        assert_eq!(screen.matches(FACTORY).count() as u64, devices / 2);
        assert_eq!(screen.matches("has not read the card").count(), 1);
    }
}

#[test]
fn only_a_new_name_or_a_mended_sm_is_a_change() {
    let changed = |actions| {
        let rows = vec![Row { actions, ..row("mlx5_0", Verdict::Right, None, None) }];
        serde_json::to_value(Report { source: Source::Repair, ..report(rows) }).unwrap()["changed"].clone()
    };
    let none = Actions::default();
    assert_eq!(changed(Actions { rewrites: 1, traps: 1, ..none }), false);
    assert_eq!(changed(Actions { renames: 1, ..none }), true);
    assert_eq!(changed(Actions { repairs: 1, ..none }), true);
}

#[test]
fn a_silent_sm_is_no_fabric_of_its_own_and_a_name_left_alone_is_no_fault() {
    let mut report = large_host("gpu-rack12-node07", 3);
    report.sm_guids.retain(|(id, _), _| *id == DeviceId(0));
    report.rows[1] =
        Row { wanted: None, card: Some(Text::new(FACTORY)), ..row("irdma0", Verdict::ReadOnly, None, None) };
    report.rows[2] = Row { sm: None, verdict: Verdict::Unverified, ..report.rows[2].clone() };
    insta::assert_snapshot!(report, @r#"
    3 ports: 1 right, 1 unverified, 1 read-only

    DEVICE  PORT  FABRIC  VERDICT     WANTED                      CARD  SM
    mlx5_0  1     1       right       "gpu-rack12-node07 mlx5_0"  same  same
    irdma0  1     -       read-only   -                           kept  -
    mlx5_2  1     ?       unverified  "gpu-rack12-node07 mlx5_2"  same  -

    fabric 1: its SM is 0x00000000000000a0, at LID 1
    "#);
}
