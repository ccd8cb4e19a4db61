//! The status table and its JSON.

use nodedescd::exit::Exit;
use nodedescd::ids::{Guid, Lid};
use nodedescd::report::{Report, Row, Verdict};

fn row(device: &str, verdict: Verdict, sm: Option<&str>, advice: Option<&str>) -> Row {
    Row {
        device: device.to_owned(),
        port: Some(1),
        guid: Guid(0x0002_c903_00a1_b2c3),
        lid: sm.map(|_| Lid(7)),
        wanted: Some(format!("node07 {device}")),
        card: format!("node07 {device}"),
        sm: sm.map(str::to_owned),
        verdict,
        advice: advice.map(str::to_owned),
        asked_at: None,
    }
}

#[test]
fn the_table_spells_out_only_what_differs_and_obeys_no_text() {
    let rows = vec![
        row("mlx5_0", Verdict::Right, Some("node07 mlx5_0"), None),
        row("mlx5_1", Verdict::Stale, Some("a\x1b[2J\n\u{9b}\u{202e}"), Some("mend it")),
        row("mlx5_2", Verdict::Stale, Some(""), Some("mend it")),
        row("mlx5_3", Verdict::Down, None, None),
    ];
    insta::assert_snapshot!(Report::new(rows, vec!["a note".to_owned()]), @r#"
    DEVICE  PORT  VERDICT  WANTED           CARD  SM
    mlx5_0  1     right    "node07 mlx5_0"  same  same
    mlx5_1  1     stale    "node07 mlx5_1"  same  "a\u{1b}[2J\n\u{9b}\u{202e}"
    mlx5_2  1     stale    "node07 mlx5_2"  same  ""
    mlx5_3  1     down     "node07 mlx5_3"  same  -

    mlx5_1 port 1, mlx5_2 port 1: mend it
    note: a note
    "#);
}

#[test]
fn json_keeps_its_documented_shape() {
    let report = Report::new(vec![row("mlx5_0", Verdict::WrongCard, Some("x"), None)], Vec::new());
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
    let exit = |verdicts: &[Verdict]| {
        Report::new(verdicts.iter().map(|&v| row("d", v, None, None)).collect(), Vec::new()).verdict
    };
    assert_eq!([exit(&[]), exit(&[Right, Down, Ethernet, ReadOnly])], [Exit::Right; 2]);
    assert_eq!(exit(&[Right, Unverified]), Exit::Unverified);
    assert_eq!(exit(&[Stale, Unverified]), Exit::Wrong);
}
