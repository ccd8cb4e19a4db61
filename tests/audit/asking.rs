//! `--ask-nodes`.

use nodedescd::analysis::ask_nodes::{self, BATCH_SIZE, OwnNames, ask_in_batches};
use nodedescd::analysis::criteria::Criteria;
use nodedescd::app::runtime::block_on;
use nodedescd::model::{Exit, Guid, Text};
use nodedescd::naming::quality::Problem;
use nodedescd::wire::node_record::Node;
use nodedescd::wire::node_record::NodeKind::{Adapter, Switch};

use crate::node;
use crate::support::{FACTORY, SWITCH, adapters, audit_asked, choosing, criteria, second_port};

type Names = Result<Vec<Option<Text>>, String>;

fn host_name(lid: u16) -> Text {
    Text::new(format!("node{lid} mlx5_0"))
}

fn hosts(count: u16) -> Vec<Node> {
    (1..=count).map(|lid| node(Adapter, lid, host_name(lid).as_bytes())).collect()
}

fn answers(lids: &[u16]) -> Names {
    Ok(lids.iter().map(|&lid| Some(host_name(lid))).collect())
}

/// Each worker reports after two batches.
fn ask_nodes<Port>(
    nodes: &[Node],
    criteria: &Criteria,
    ports: &[Port],
    mut ask: impl FnMut(&Port, &[u16]) -> Names,
) -> OwnNames {
    let asking = ask_nodes::ask_nodes(nodes, criteria, ports, async |port, remaining| {
        let batches = std::cell::Cell::new(0);
        ask_in_batches(&remaining.lids, |batch| ask(port, batch), || batches.replace(1) == 1)
    });
    block_on(async { Ok(asking.await) }).unwrap()
}

#[test]
fn every_adapter_is_asked_once_through_the_first_port_that_can() {
    let mut nodes = hosts(40);
    nodes.extend([second_port(&nodes[0], 41), node(Switch, SWITCH, "leaf")]);
    let mut asked = Vec::<u16>::new();
    let own_names = ask_nodes(&nodes, &Criteria::default(), &["virtual", "physical", "spare"], |&port, lids| {
        if port == "virtual" {
            return Err("no QP0".to_owned());
        }
        assert_eq!(port, "physical");
        asked.extend(lids);
        answers(lids)
    });
    assert_eq!(asked, (1..=40).collect::<Vec<u16>>());
    assert_eq!(audit_asked(&nodes, own_names, &Criteria::default()).verdict, Exit::Right);
}

#[test]
fn asking_stops_after_a_batch_in_which_no_node_answers() {
    let (nodes, criteria) = (hosts(100), Criteria::default());
    for answering in [0, 16, 32] {
        let ask = |_: &u8, lids: &[u16]| if lids[0] <= answering { answers(lids) } else { Ok(vec![None; lids.len()]) };
        let audit = audit_asked(&nodes, ask_nodes(&nodes, &criteria, &[1, 2], ask), &criteria);
        let fabric = &audit.fabrics[0];
        assert_eq!((audit.verdict, &fabric.counts), (Exit::Unverified, &[(Problem::Unanswered, BATCH_SIZE)].into()));
        let cause = "of the adapters were not asked: 16 in a row did not answer, as under M_Key protection or on XDR";
        assert_eq!(fabric.error.as_ref().unwrap().to_string(), format!("{} {cause}", 84 - answering));
    }
}

#[test]
fn nodes_that_cannot_be_asked_are_not_right() {
    let criteria = Criteria::default();
    let denied = ask_nodes(&hosts(2), &criteria, &["no umad", "virtual"], |&error, _| Err(error.to_owned()));
    assert!(denied.error.as_ref().unwrap().to_string().ends_with("no umad"));
    assert_eq!(audit_asked(&hosts(2), denied, &criteria).verdict, Exit::Unverified);
    let without_lid =
        ask_nodes(&adapters(0, &["node0 mlx5_0"]), &criteria, &[()], |_, _| panic!("LID 0 is no address"));
    assert!(without_lid.error.unwrap().to_string().ends_with("no LID"));
}

#[test]
fn ignored_adapters_are_not_asked_and_neither_are_those_of_hosts_that_were_not_chosen() {
    let nodes = adapters(1, &["ufm HCA-1", "node2 mlx5_0", "node3 mlx5_0", FACTORY]);
    let asked = |criteria: &Criteria| {
        let own_names = ask_nodes(&nodes, criteria, &[()], |_, lids| answers(lids));
        assert_eq!(own_names.error, None);
        Vec::from_iter((1..=4).filter(|&guid| own_names.answers.contains_key(&Guid(guid))))
    };
    assert_eq!(asked(&criteria("audit_ignore = ['ufm']", "")), [2, 3, 4]);
    assert_eq!(asked(&choosing("node3", Criteria::default())), [3, 4]);
}

#[test]
fn the_sm_is_not_told_to_read_again_while_it_holds_the_last_good_copy_of_a_name() {
    let advice = |own_names: [&str; 2]| {
        let answers = [Guid(1), Guid(2)].into_iter().zip(own_names.map(|name| Some(Text::new(name)))).collect();
        audit_asked(&hosts(2), OwnNames { answers, error: None }, &Criteria::default()).to_string()
    };
    assert!(advice(["new1 mlx5_0", "new2 mlx5_0"]).contains("update_desc"));
    for lost in [FACTORY, "", "localhost mlx5_0"] {
        let advice = advice(["new1 mlx5_0", lost]);
        assert!(!advice.contains("update_desc") && advice.contains("--once"), "{advice}");
    }
}
