//! Judging a fabric, asking its nodes, and the report.

use nodedescd::analysis::ask_nodes::{self, BATCH_SIZE, NodeBatch, OwnNames};
use nodedescd::analysis::audit::{Audit, Unaudited};
use nodedescd::analysis::fabric::{Criteria, Fabric, FabricNote, Place};
use nodedescd::app::runtime::block_on;
use nodedescd::config::Sources;
use nodedescd::model::{Exit, Guid, PortError, SaError, Text};
use nodedescd::naming::Ignored;
use nodedescd::naming::quality::Problem;
use nodedescd::output::{self, errors::Explain};
use nodedescd::wire::link_record::Cable;
use nodedescd::wire::node_record::Node;
use nodedescd::wire::node_record::NodeKind::{Adapter, Router, Switch};
use proptest::prelude::*;

use crate::{HOSTILE, node};

const SWITCH: u16 = 900;

pub fn place(device: &str) -> Place {
    Place { device: device.to_owned(), port: Some(1) }
}

fn host_name(lid: u16) -> Text {
    Text::new(format!("node{lid} mlx5_0"))
}

fn hosts(count: u16) -> Vec<Node> {
    (1..=count).map(|lid| node(Adapter, lid, host_name(lid).as_bytes())).collect()
}

/// Each adapter hangs on the switch's port of the same number as its LID.
pub fn judge_by(nodes: &[Node], own_names: &OwnNames, criteria: &Criteria) -> Fabric {
    let mut fabric = Fabric::judge(Guid(1), nodes, own_names, criteria);
    let cable = |from_lid| Cable { from_lid, from_port: 1, to_lid: SWITCH, to_port: from_lid as u8 };
    fabric.locate(nodes, &fabric.lids_of_findings().into_iter().map(cable).collect::<Vec<_>>());
    fabric.ports.push(place("mlx5_0"));
    fabric
}

fn judge(nodes: &[Node], own_names: &OwnNames) -> Fabric {
    judge_by(nodes, own_names, &Criteria::default())
}

type Names = Result<Vec<Option<Text>>, String>;

fn ask_nodes<Port, const N: usize>(
    nodes: &[Node],
    ports: [Port; N],
    mut ask: impl FnMut(&Port, &NodeBatch) -> Names,
) -> OwnNames {
    block_on(async {
        Ok(ask_nodes::ask_nodes(nodes, &Ignored::default(), &ports, async |port, batch| ask(port, &batch)).await)
    })
    .unwrap()
}

fn answers(batch: &NodeBatch) -> Names {
    Ok(batch.lids.iter().map(|&lid| Some(host_name(lid))).collect())
}

#[test]
fn only_adapters_that_a_host_names_are_judged() {
    let nodes = [
        node(Switch, 1, "Quantum Mellanox Technologies"),
        node(Switch, 2, "Quantum Mellanox Technologies"),
        node(Router, 3, ""),
        node(Adapter, 4, "Mellanox Technologies Aggregation Node"),
        node(Adapter, 5, "Mellanox Technologies Aggregation Node"),
        node(Adapter, 6, "node06 mlx5_0"),
    ];
    let fabric = judge(&nodes, &OwnNames::default());
    assert_eq!((fabric.adapters, fabric.verdict(), fabric.notes.len()), (1, Exit::Right, 0));
}

#[test]
fn a_dual_port_node_counts_once_and_is_no_duplicate_of_itself() {
    let second_port = |first: &Node| Node { port: 2, lid: first.lid + 10, ..first.clone() };
    let (good, bad) = (node(Adapter, 1, "node01 mlx4_0"), node(Adapter, 2, ""));
    let fabric = judge(&[second_port(&good), second_port(&bad), good, bad], &OwnNames::default());
    assert_eq!((fabric.adapters, fabric.bad_names, &fabric.counts), (2, 1, &[(Problem::Empty, 1)].into()));
    assert_eq!(fabric.lids_of_findings(), [2, 12].into());
}

#[test]
fn mixed_styles_are_a_note_and_no_failure() {
    let fabric = judge(&[node(Adapter, 1, "a HCA-1"), node(Adapter, 2, "b mlx5_0")], &OwnNames::default());
    assert_eq!((fabric.verdict(), fabric.notes.len()), (Exit::Right, 1));
}

#[test]
fn a_bad_name_outweighs_silence_and_silence_is_never_right() {
    let silent = || vec![Unaudited { place: place("mlx5_1"), error: SaError::Silent.explain() }];
    let fabric = |name| vec![judge(&[node(Adapter, 1, name)], &OwnNames::default())];
    assert_eq!(Audit::new(Vec::new(), Vec::new(), None).verdict, Exit::Right);
    assert_eq!(Audit::new(fabric("node01 mlx5_0"), silent(), None).verdict, Exit::Unverified);
    assert_eq!(Audit::new(fabric(""), silent(), None).verdict, Exit::Wrong);
}

#[test]
fn every_adapter_is_asked_once_through_the_first_port_that_can() {
    let mut nodes = hosts(40);
    nodes.extend([Node { port: 2, lid: 41, ..nodes[0].clone() }, node(Switch, SWITCH, "leaf")]);
    let mut asked = Vec::<u16>::new();
    let own_names = ask_nodes(&nodes, ["virtual", "physical", "spare"], |&port, batch| {
        if port == "virtual" {
            return Err("no QP0".to_owned());
        }
        assert_eq!((port, batch.done, batch.total), ("physical", asked.len(), 40));
        asked.extend(&batch.lids);
        answers(batch)
    });
    assert_eq!(asked, (1..=40).collect::<Vec<u16>>());
    assert_eq!(judge(&nodes, &own_names).verdict(), Exit::Right);
}

#[test]
fn asking_stops_where_no_node_answers() {
    let nodes = hosts(100);
    let own_names = ask_nodes(&nodes, [1, 2], |_, batch| Ok(vec![None; batch.lids.len()]));
    let fabric = judge(&nodes, &own_names);
    assert_eq!((fabric.verdict(), &fabric.counts), (Exit::Unverified, &[(Problem::Unanswered, BATCH_SIZE)].into()));
    insta::assert_snapshot!(fabric.error.unwrap(), @"84 of the adapters were not asked: 16 in a row did not answer, as under M_Key protection");
}

#[test]
fn nodes_that_cannot_be_asked_are_not_right() {
    let denied = ask_nodes(&hosts(2), [()], |_, _| Err("no umad".to_owned()));
    assert_eq!(judge(&hosts(2), &denied).verdict(), Exit::Unverified);
    let without_lid = ask_nodes(&[node(Adapter, 0, "node0 mlx5_0")], [()], |_, _| panic!("LID 0 is no address"));
    assert!(without_lid.error.unwrap().to_string().ends_with("no LID"));
}

#[test]
fn the_summaries_come_first_and_every_finding_can_be_found() {
    let factory = "MT4119 ConnectX5   Mellanox Technologies";
    let nodes = [
        node(Switch, SWITCH, "leaf\x07"),
        node(Adapter, 1, "twin mlx5_0"),
        node(Adapter, 2, factory),
        node(Adapter, 3, factory),
        node(Adapter, 4, "twin mlx5_0"),
        node(Adapter, 5, HOSTILE),
        node(Adapter, 6, "node6 HCA-1"),
    ];
    let own_names = [(Guid(2), Some(host_name(2))), (Guid(6), None)].into();
    let second = Fabric { ports: vec![place("mlx5_1")], ..judge(&[node(Adapter, 7, "")], &OwnNames::default()) };
    let fabrics = vec![judge(&nodes, &OwnNames { answers: own_names, error: None }), second];
    let denied = ["mlx5_2", "mlx5_3"].map(|name| Unaudited { place: place(name), error: PortError::NotRoot.explain() });
    insta::assert_snapshot!(Audit::new(fabrics, denied.to_vec(), None), @r#"
    6 bad names among 7 adapters on 2 fabrics; incomplete
    fabric of mlx5_0 port 1: bad names on 5 of 6 adapters
      2 factory, 2 duplicate, 1 unprintable, 1 quotes, 1 stale, 1 unanswered
      note: two styles are mixed: 1 like HCA-1, and 2 like mlx5_0
    fabric of mlx5_1 port 1: bad names on 1 of 1 adapter
      1 empty
    mlx5_2 port 1, mlx5_3 port 1: cannot audit: only root may ask the SA

    fabric of mlx5_0 port 1:
      PORT  LID    GUID                PROBLEM             NAME
    cabled to LID 900, "leaf\u{7}"
      1     1      0x0000000000000001  duplicate           "twin mlx5_0"
      2     2      0x0000000000000002  factory,stale       "MT4119 ConnectX5   Mellanox Technologies"
            but the node says "node2 mlx5_0"
      3     3      0x0000000000000003  factory             "MT4119 ConnectX5   Mellanox Technologies"
      4     4      0x0000000000000004  duplicate           "twin mlx5_0"
      5     5      0x0000000000000005  unprintable,quotes  "\u{1b}[2J\n"\\u{9b}\u{202e}\u{7f}�"
      6     6      0x0000000000000006  unanswered          "node6 HCA-1"

    fabric of mlx5_1 port 1:
      PORT  LID    GUID                PROBLEM  NAME
    cable unknown
      -     7      0x0000000000000007  empty    ""

    empty        The SM holds no name. Follow the cable, and run nodedescd --once on that host.
    factory      Nothing wrote a name, or the SM missed it; --ask-nodes tells which. Follow the cable,
                 and start nodedescd on that host. If nobody can rename it, put its GUID in the setting
                 audit_ignore.
    duplicate    Another adapter has the same name. Give each host a hostname of its own, and put %d in
                 the format.
    unprintable  It has control characters, or is not UTF-8. Mend what writes it; echo without -n adds a
                 newline.
    quotes       Quotes break readers of ibnetdiscover's output. Take them out of that host's format.
    stale        The node has another name by now. Run nodedescd --once on it; --ask-nodes --hostlist
                 lists such hosts. Or type update_desc at OpenSM's console, which reads every node's
                 name again.
    unanswered   The node did not say its name, so the SM's copy is unverified. Check its link, and
                 whether an M_Key protects it.
    "#);
}

#[test]
fn json_keeps_its_documented_shape() {
    let fabric = judge(&[node(Switch, SWITCH, "leaf"), node(Adapter, 3, "localhost HCA-1")], &OwnNames::default());
    let audit = Audit::new(vec![fabric], vec![Unaudited { place: place("mlx5_1"), error: "why".to_owned() }], None);
    let finding = serde_json::json!({
        "lid": 3, "guid": "0x0000000000000003", "port": 1,
        "name": "localhost HCA-1", "own_name": null, "host": null, "ignored": false, "problems": ["placeholder"],
        "peer": {"kind": "switch", "name": "leaf", "guid": "0x0000000000000384", "lid": 900, "port": 3},
    });
    let fabric = serde_json::json!({
        "sm_guid": "0x0000000000000001", "ports": [{"device": "mlx5_0", "port": 1}],
        "adapters": 1, "bad_names": 1, "counts": {"placeholder": 1}, "error": null, "notes": [], "findings": [finding],
    });
    let unaudited = serde_json::json!({"device": "mlx5_1", "port": 1, "error": "why"});
    let expected =
        serde_json::json!({"verdict": "wrong", "unaudited": [unaudited], "fabrics": [fabric], "inventory": null});
    assert_eq!(serde_json::to_value(audit).unwrap(), expected);
}

#[test]
fn a_unique_name_of_another_shape_is_a_note() {
    let nodes = [node(Adapter, 1, "WINHOST01"), node(Adapter, 2, "ufm01"), node(Adapter, 3, "node3 mlx5_0")];
    let audit = Audit::new(vec![judge(&nodes, &OwnNames::default())], Vec::new(), None);
    assert_eq!(audit.verdict, Exit::Right);
    insta::assert_snapshot!(audit, @r#"
    0 bad names among 3 adapters on 1 fabric
    fabric of mlx5_0 port 1: bad names on 0 of 3 adapters
      note: 2 names not of two words, such as "WINHOST01"

    two words  A name of another shape is not bad, but topograph drops its adapter.
    "#);
}

#[test]
fn ignored_adapters_are_neither_judged_nor_asked() {
    let settings = |file: &str| Sources { file: file.to_owned(), ..Sources::default() }.settings();
    let (read, _) = settings("audit_ignore = ['0000:0000:0000:0001', 'Twin', 'odd \"name\" ']").unwrap();
    let criteria = Criteria { ignored: read.audit_ignore, ..Criteria::default() };
    let names = ["", "twin HCA-1", "twin HCA-1", "odd \"name\"", "twin2 mlx5_0 "];
    let nodes: Vec<Node> = names.iter().zip(1..).map(|(name, lid)| node(Adapter, lid, name)).collect();
    let asking = ask_nodes::ask_nodes(&nodes, &criteria.ignored, &[()], async |_, batch| answers(&batch));
    let own_names = block_on(async { Ok(asking.await) }).unwrap();
    assert_eq!((Vec::from_iter(own_names.answers.keys()), &own_names.error), (vec![&Guid(5)], &None));
    let fabric = judge_by(&nodes, &own_names, &criteria);
    assert_eq!(
        (fabric.adapters, fabric.lids_of_findings(), fabric.notes),
        (5, [5].into(), vec![FabricNote::Ignored(4)])
    );
    let refusal = settings("\naudit_ignore = ['0x2c90300a1b2c3']").unwrap_err().message;
    assert!(refusal.contains("line 2: 0x2c90300a1b2c3: a GUID is 16"), "{refusal}");
}

#[test]
fn all_lists_every_adapter_and_keeps_the_verdict() {
    let criteria = Criteria { lists_all: true, ..Criteria::default() };
    let fabric = judge_by(&hosts(3), &OwnNames::default(), &criteria);
    assert_eq!((fabric.verdict(), fabric.lids_of_findings()), (Exit::Right, [1, 2, 3].into()));
}

fn any_name() -> impl Strategy<Value = Vec<u8>> {
    prop_oneof![prop::collection::vec(any::<u8>(), 0..=64), "(?s).{0,16}".prop_map(String::into_bytes)]
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_name_stays_text(name in any_name(), own_name in any_name(), switch in any_name()) {
        let nodes = [node(Switch, SWITCH, switch), node(Adapter, 1, &name), node(Adapter, 2, &name)];
        let own_names = [(Guid(1), Some(Text::new(own_name)))].into();
        let audit = Audit::new(vec![judge(&nodes, &OwnNames { answers: own_names, error: None })], Vec::new(), None);

        let text = audit.to_string();
        prop_assert!(!text.contains(|character: char| character.is_control() && character != '\n'));
        prop_assert!(text.lines().all(|line| line.chars().count() <= 100), "{text}");

        let json = output::json(&audit).unwrap();
        prop_assert!(json.bytes().all(|byte| matches!(byte, b'\n' | b' '..=b'~')));
        prop_assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap(), serde_json::to_value(&audit).unwrap());
    }
}
