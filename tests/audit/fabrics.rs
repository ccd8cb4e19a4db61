//! Judging a fabric, and the report.

use nodedescd::analysis::adapters::is_board_subnet;
use nodedescd::analysis::ask_nodes::OwnNames;
use nodedescd::analysis::audit::LeftOutCause;
use nodedescd::analysis::criteria::Criteria;
use nodedescd::analysis::fabric::{Fabric, FabricNote};
use nodedescd::analysis::records::FabricRecords;
use nodedescd::config::Sources;
use nodedescd::model::{Exit, Guid, PortError, SaError, Text};
use nodedescd::naming::quality::Problem;
use nodedescd::output::{self, errors::Explain};
use nodedescd::wire::node_record::Node;
use nodedescd::wire::node_record::NodeKind::{Adapter, Router, Switch};
use proptest::prelude::*;

use crate::support::{
    FACTORY, SWITCH, adapters, audit, audit_asked, audit_with, criteria, place, records, second_port, unaudited,
};
use crate::{HOSTILE, node};

fn judge(nodes: &[Node]) -> Fabric {
    audit(&[nodes], &Criteria::default()).fabrics.remove(0)
}

#[test]
fn only_adapters_that_a_host_names_are_judged() {
    let fabric = judge(&[
        node(Switch, 1, "Quantum Mellanox Technologies"),
        node(Switch, 2, "Quantum Mellanox Technologies"),
        node(Router, 3, ""),
        node(Adapter, 4, "Mellanox Technologies Aggregation Node"),
        node(Adapter, 5, "Mellanox Technologies Aggregation Node"),
        node(Adapter, 6, "node06 mlx5_0"),
    ]);
    assert_eq!((fabric.adapters, fabric.verdict(), fabric.notes.len()), (1, Exit::Right, 0));
}

#[test]
fn a_dual_port_node_counts_once_and_is_no_duplicate_of_itself() {
    let (good, bad) = (node(Adapter, 1, "node01 mlx4_0"), node(Adapter, 2, ""));
    let fabric = judge(&[second_port(&good, 11), second_port(&bad, 12), good, bad]);
    assert_eq!((fabric.adapters, fabric.bad_names, &fabric.counts), (2, 1, &[(Problem::Empty, 1)].into()));
    assert_eq!(fabric.lids_of_findings(), [2, 12].into());
}

#[test]
fn a_name_is_a_duplicate_across_fabrics_unless_one_card_is_on_both() {
    let first = adapters(1, &["twin mlx5_0", "dual mlx4_0"]);
    let second = [node(Adapter, 11, "twin mlx5_0"), second_port(&first[1], 12)];
    for (fabric, lid) in audit(&[&first, &second], &Criteria::default()).fabrics.iter().zip([1, 11]) {
        assert_eq!((&fabric.counts, fabric.lids_of_findings()), (&[(Problem::Duplicate, 1)].into(), [lid].into()));
    }
}

#[test]
fn a_boards_subnet_has_its_sm_on_this_host_and_no_other_host() {
    let mut nodes = adapters(1, &["node07 mlx5_4", FACTORY, "GB100 Nvidia Technologies", "GB100 Nvidia Technologies"]);
    nodes.push(node(Switch, 5, "Quantum-3 Mellanox Technologies"));
    let own = [Guid(1), Guid(2)].into();
    assert!(is_board_subnet(Guid(1), &nodes, &own));
    assert!(!is_board_subnet(Guid(5), &nodes, &own), "a managed switch runs the SM");
    for other in ["node08 mlx5_0", FACTORY, "MT4131 ConnectX8 Nvidia Technologies"] {
        assert!(!is_board_subnet(Guid(1), &[nodes.clone(), adapters(6, &[other])].concat(), &own), "{other}");
    }
}

#[test]
fn mixed_styles_are_a_note_for_all_and_json_and_no_failure() {
    let nodes = adapters(1, &["a HCA-1", "b mlx5_0"]);
    let plain = audit(&[&nodes], &Criteria::default());
    assert_eq!(plain.verdict, Exit::Right);
    assert!(!plain.to_string().contains("styles") && output::json(&plain).unwrap().contains("styles"));
    let all = audit(&[&nodes], &Criteria { lists_all: true, ..Criteria::default() });
    assert_eq!((all.verdict, all.fabrics[0].lids_of_findings()), (Exit::Right, [1, 2].into()));
    assert!(all.to_string().contains("note: two styles are mixed: 1 like HCA-1, and 1 like mlx5_0"));
}

#[test]
fn a_bad_name_outweighs_silence_and_silence_is_never_right() {
    let beside_silence = |name| {
        let silent = unaudited(&["mlx5_1"], &SaError::Silent.explain());
        audit_with(&[records("mlx5_0", &adapters(1, &[name]))], silent, &Criteria::default()).verdict
    };
    assert_eq!(audit(&[], &Criteria::default()).verdict, Exit::Right);
    assert_eq!([beside_silence("node01 mlx5_0"), beside_silence("")], [Exit::Unverified, Exit::Wrong]);
}

#[test]
fn the_summaries_come_first_and_every_finding_can_be_found() {
    let nodes = [
        node(Switch, SWITCH, "leaf\x07"),
        node(Adapter, 1, "twin mlx5_0"),
        node(Adapter, 2, FACTORY),
        node(Adapter, 3, FACTORY),
        node(Adapter, 4, "twin mlx5_0"),
        node(Adapter, 5, HOSTILE),
        node(Adapter, 6, "node6 HCA-1"),
    ];
    let answers = [(Guid(2), Some(Text::new("node2 mlx5_0"))), (Guid(6), None)].into();
    let first = FabricRecords { own_names: OwnNames { answers, error: None }, ..records("mlx5_0", &nodes) };
    let fabrics = [first, records("mlx5_1", &adapters(7, &[""]))];
    let mut unread = unaudited(&["mlx5_2", "mlx5_3"], &PortError::NotRoot.explain());
    unread.leave_out(place("mlx5_4"), LeftOutCause::BoardSubnet);
    unread.leave_out(place("mlx5_5"), LeftOutCause::Excluded);
    insta::assert_snapshot!(audit_with(&fabrics, unread, &Criteria::default()), @r#"
    6 bad names among 7 adapters on 2 fabrics; incomplete
    fabric of mlx5_0 port 1: bad names on 5 of 6 adapters
      2 factory, 2 duplicate, 1 unprintable, 1 quotes, 1 stale, 1 unanswered
    fabric of mlx5_1 port 1: bad names on 1 of 1 adapter
      1 empty
    mlx5_2 port 1, mlx5_3 port 1: cannot audit: only root may ask the SA
    mlx5_4 port 1: left out: a board's own subnet, with no other host on it
    mlx5_5 port 1: left out: a rule in the settings excludes it

    fabric of mlx5_0 port 1:
      SWITCH  ADAPTER
      PORT    LID    GUID                PROBLEM             NAME
    cabled to 0x0000000000000384, LID 900, "leaf\u{7}"
      1       1      0x0000000000000001  duplicate           "twin mlx5_0"
      2       2      0x0000000000000002  factory,stale       "MT4119 ConnectX5   Mellanox Technologies"
              but the node says "node2 mlx5_0"
      3       3      0x0000000000000003  factory             "MT4119 ConnectX5   Mellanox Technologies"
      4       4      0x0000000000000004  duplicate           "twin mlx5_0"
      5       5      0x0000000000000005  unprintable,quotes  "\u{1b}[2J\n"\\u{9b}\u{202e}\u{7f}�"
      6       6      0x0000000000000006  unanswered          "node6 HCA-1"

    fabric of mlx5_1 port 1:
      SWITCH  ADAPTER
      PORT    LID    GUID                PROBLEM  NAME
    cable unknown
      -       7      0x0000000000000007  empty    ""

    empty        The SM holds no name. Run nodedescd --once on the adapter's host.
    factory      Nothing wrote a name, or the SM missed it; --ask-nodes tells which. Start nodedescd on
                 the adapter's host. If nobody can rename it, put its GUID in the setting audit_ignore.
    duplicate    Another adapter has the same name. Give each host a hostname of its own, and put %d in
                 the format.
    unprintable  It has control characters, or is not UTF-8. Fix what writes it; echo without -n adds a
                 newline.
    quotes       Quotes break readers of ibnetdiscover's output. Take them out of that host's format.
    stale        The node has another name by now. Run nodedescd --once on it; --ask-nodes --hostlist
                 lists such hosts. Or type update_desc at OpenSM's console, which reads every node's
                 name again.
    unanswered   The node did not say its name, so the SM's copy is unverified. Check its link, and
                 whether an M_Key protects it. A multi-plane (XDR) card cannot be asked.
    "#);
}

#[test]
fn json_keeps_its_documented_shape() {
    let nodes = [node(Switch, SWITCH, "leaf"), node(Adapter, 3, "localhost HCA-1")];
    let mut unread = unaudited(&["mlx5_1"], "why");
    unread.leave_out(place("mlx5_2"), LeftOutCause::NeverLinked);
    let audit = audit_with(&[records("mlx5_0", &nodes)], unread, &Criteria::default());
    let finding = serde_json::json!({
        "lid": 3, "guid": "0x0000000000000003", "system_guid": "0x0000000000000003", "port": 1,
        "name": "localhost HCA-1", "own_name": null, "mapped_name": null, "host": null, "probable_host": null,
        "ignored": false, "problems": ["placeholder"],
        "peer": {"kind": "switch", "name": "leaf", "guid": "0x0000000000000384", "lid": 900, "port": 3},
    });
    let fabric = serde_json::json!({
        "sm_guid": "0x0000000000000001", "ports": [{"device": "mlx5_0", "port": 1}],
        "adapters": 1, "bad_names": 1, "counts": {"placeholder": 1}, "error": null, "notes": [], "findings": [finding],
    });
    let expected = serde_json::json!({
        "verdict": "wrong", "fabrics": [fabric], "inventory": null,
        "unaudited": [{"device": "mlx5_1", "port": 1, "error": "why"}],
        "left_out": [{"device": "mlx5_2", "port": 1, "cause": "never-linked"}],
    });
    assert_eq!(serde_json::to_value(audit).unwrap(), expected);
}

#[test]
fn a_unique_name_of_another_shape_is_a_note() {
    let audit = audit(&[&adapters(1, &["WINHOST01", "ufm01", "node3 mlx5_0"])], &Criteria::default());
    assert_eq!(audit.verdict, Exit::Right);
    insta::assert_snapshot!(audit, @r#"
    0 bad names among 3 adapters on 1 fabric
    fabric of mlx5_0 port 1: bad names on 0 of 3 adapters
      note: 2 names not of two words, such as "WINHOST01"

    two words  A name of another shape is not bad, but tools that expect "HOST DEVICE" may skip its
               adapter.
    "#);
}

#[test]
fn ignored_adapters_are_not_judged() {
    let criteria = criteria("audit_ignore = ['0000:0000:0000:0001', 'Twin', 'odd \"name\" ']", "");
    let nodes = adapters(1, &["", "twin HCA-1", "twin HCA-1", "odd \"name\"", "twin2 mlx5_0 "]);
    let fabric = &audit(&[&nodes], &criteria).fabrics[0];
    assert_eq!((fabric.adapters, fabric.lids_of_findings()), (5, [5].into()));
    assert_eq!(fabric.notes, [FabricNote::Ignored(4)]);
    let sources = Sources { file: "\naudit_ignore = ['0x2c90300a1b2c3']".to_owned(), ..Sources::default() };
    let refusal = sources.settings().unwrap_err().message;
    assert!(refusal.contains("line 2: 0x2c90300a1b2c3: a GUID is 16"), "{refusal}");
}

fn any_name() -> impl Strategy<Value = Vec<u8>> {
    prop_oneof![prop::collection::vec(any::<u8>(), 0..=64), "(?s).{0,16}".prop_map(String::into_bytes)]
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_name_stays_text(name in any_name(), own_name in any_name(), switch in any_name()) {
        let nodes = [node(Switch, SWITCH, switch), node(Adapter, 1, &name), node(Adapter, 2, &name)];
        let answers = [(Guid(1), Some(Text::new(own_name)))].into();
        let audit = audit_asked(&nodes, OwnNames { answers, error: None }, &Criteria::default());

        let text = audit.to_string();
        prop_assert!(!text.contains(|character: char| character.is_control() && character != '\n'));
        prop_assert!(text.lines().all(|line| line.chars().count() <= 100), "{text}");

        let json = output::json(&audit).unwrap();
        prop_assert!(json.bytes().all(|byte| matches!(byte, b'\n' | b' '..=b'~')));
        prop_assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap(), serde_json::to_value(&audit).unwrap());
    }
}
