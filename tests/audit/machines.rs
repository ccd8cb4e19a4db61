//! Whose adapter it is: by its card's other functions, by a node-name-map, and for `audit HOST`.

use nodedescd::analysis::ask_nodes::OwnNames;
use nodedescd::analysis::audit::Audit;
use nodedescd::analysis::criteria::Criteria;
use nodedescd::analysis::node_name_map::{MapError, NodeNameMap};
use nodedescd::model::{Exit, Guid, Text};
use nodedescd::output::audit::hosts_to_fix;
use nodedescd::wire::node_record::Node;
use nodedescd::wire::node_record::NodeKind::{Adapter, Switch};

use crate::node;
use crate::support::{FACTORY, SWITCH, adapters, audit, audit_asked, choosing, expecting};

fn function(card: u64, lid: u16, name: &str) -> Node {
    Node { system_guid: Guid(card), ..node(Adapter, lid, name) }
}

fn with_map(map: &str, criteria: Criteria) -> Criteria {
    Criteria { node_name_map: NodeNameMap::parse(map).unwrap(), ..criteria }
}

fn probable_host(audit: &Audit) -> Option<&str> {
    audit.fabrics[0].findings[0].probable_host.as_deref()
}

#[test]
fn a_nameless_function_is_probably_of_the_host_that_the_others_of_its_card_name() {
    let (nameless, named) =
        ([function(77, 1, FACTORY), node(Switch, SWITCH, "leaf")], [function(77, 2, "gpu042 mlx5_0")]);
    let audit = audit(&[&nameless, &named], &Criteria::default());
    assert_eq!(serde_json::to_value(&audit).unwrap()["fabrics"][0]["findings"][0]["probable_host"], "gpu042");
    assert!(audit.to_string().contains("Technologies\"\n          probably gpu042\n"), "{audit}");
    assert_eq!(hosts_to_fix(&audit, &Criteria::default()), ("gpu042\n".to_owned(), String::new()));
}

#[test]
fn nothing_is_said_where_the_functions_disagree_or_share_no_guid() {
    let guess = |card, names: &[&str]| {
        let named: Vec<Node> = names.iter().zip(2..).map(|(name, lid)| function(card, lid, name)).collect();
        probable_host(&audit(&[&[function(card, 1, "")], &named], &Criteria::default())).map(str::to_owned)
    };
    assert_eq!(guess(77, &["gpu1 mlx5_0", "GPU1.example.org HCA-2", FACTORY]).unwrap(), "GPU1.example.org");
    assert_eq!(guess(0, &["gpu1 mlx5_0"]), None);
    for names in [&["gpu1 mlx5_0", "gpu2 mlx5_0"][..], &["w.a x", "w x", "w.b x"], &["localhost mlx5_0"], &["a;b x"]] {
        assert_eq!(guess(77, names), None, "{names:?}");
    }
}

#[test]
fn what_is_so_today_counts_before_the_map() {
    let nodes = [function(77, 1, FACTORY), function(77, 2, "gpu2 mlx5_0")];
    let mapped = with_map("0x1 \"gpu9 mlx5_1\"", Criteria::default());
    assert_eq!(probable_host(&audit(&[&nodes], &mapped)), Some("gpu2"));
    assert_eq!(probable_host(&audit(&[&nodes[..1]], &mapped)), Some("gpu9"));
    let own = Criteria { own_adapters: [Guid(1)].into(), own_hostname: Text::new("head"), ..mapped };
    assert_eq!(probable_host(&audit(&[&nodes[..1]], &own)), Some("head"));
}

#[test]
fn a_host_and_its_nameless_adapter_are_reported_as_one() {
    let mut nodes = adapters(1, &["gpu1 mlx5_0", FACTORY, "ip-10-1-4-22 mlx5_0"]);
    nodes.push(node(Switch, SWITCH, "SwitchIB Mellanox Technologies"));
    let map = "0x384 \"leaf01\"\n0x1 \"gpu1 mlx5_0\"\n0x2 \"gpu2 mlx5_0\"\n";
    insta::assert_snapshot!(audit(&[&nodes], &with_map(map, expecting("gpu1 gpu2 gpu3"))), @r#"
    1 bad name among 3 adapters on 1 fabric; of 3 hosts, 1 missing and 0 short
    fabric of mlx5_0 port 1: bad names on 1 of 3 adapters
      1 factory
    missing: gpu3
    probably present, with only nameless adapters: gpu2
    unexpected: ip-10-1-4-22

    fabric of mlx5_0 port 1:
      SWITCH  ADAPTER
      PORT    LID    GUID                PROBLEM  NAME
    cabled to 0x0000000000000384, LID 900, "leaf01"
      2       2      0x0000000000000002  factory  "MT4119 ConnectX5   Mellanox Technologies"
              probably gpu2
              the map says that it was "gpu2 mlx5_0"

    factory     Nothing wrote a name, or the SM missed it; --ask-nodes tells which. Start nodedescd on
                the adapter's host. If nobody can rename it, put its GUID in the setting audit_ignore.
    probably    Another function of the card has that host's name, the card is in this host, or the map
                says so. --hostlist lists such hosts.
    missing     No adapter has its name. It is off, unplugged or misnamed: run nodedescd status on it.
    unexpected  It may be a missing host under a wrong name. nodedescd audit HOST shows where it is
                cabled.
    "#);
}

#[test]
fn a_host_is_not_short_of_the_port_that_has_only_lost_its_name() {
    let first = [function(11, 1, "a mlx5_0"), function(12, 2, "b mlx5_0"), function(13, 3, "c mlx5_0")];
    let second = [function(11, 4, "a mlx5_1"), function(12, 5, "b mlx5_1"), function(13, 6, FACTORY)];
    let audit = audit(&[&first, &second], &expecting("a b c"));
    assert_eq!((audit.verdict, audit.inventory.unwrap().verdict), (Exit::Wrong, Exit::Right));
}

#[test]
fn chosen_hosts_are_shown_whole_and_alone() {
    let mut nodes = adapters(1, &["a mlx5_0", "a mlx5_1", "b mlx5_0", "b mlx5_1", "c mlx5_0", "localhost HCA-1"]);
    nodes.extend([function(77, 7, "d mlx5_0"), function(77, 8, FACTORY), node(Switch, SWITCH, "leaf")]);
    let outcome = |hosts, criteria| {
        let audit = audit(&[&nodes], &choosing(hosts, criteria));
        (audit.verdict, Vec::from_iter(audit.fabrics[0].lids_of_findings()))
    };
    assert_eq!(outcome("a b C.example.org", Criteria::default()), (Exit::Right, vec![1, 2, 3, 4, 5]));
    assert_eq!(outcome("d", Criteria::default()), (Exit::Wrong, vec![7, 8]));
    assert_eq!(outcome("a e", Criteria::default()), (Exit::Wrong, vec![1, 2]));
    assert_eq!(outcome("a", expecting("a b c e")), (Exit::Right, vec![1, 2]));
    assert_eq!(outcome("c", expecting("a b c e")), (Exit::Wrong, vec![5]));
    insta::assert_snapshot!(audit(&[&nodes], &choosing("c", Criteria::default())), @r#"
    0 bad names among 1 adapter on 1 fabric; 1 of 1 host found
    fabric of mlx5_0 port 1: bad names on 0 of 1 adapter

    fabric of mlx5_0 port 1:
      SWITCH  ADAPTER
      PORT    LID    GUID                PROBLEM  NAME
    cabled to 0x0000000000000384, LID 900, "leaf"
      5       5      0x0000000000000005  -        "c mlx5_0"
    "#);

    let renamed = OwnNames { answers: [(Guid(5), Some(Text::new("z mlx5_0")))].into(), error: None };
    assert_eq!(
        audit_asked(&nodes, renamed, &choosing("c", Criteria::default())).fabrics[0].lids_of_findings(),
        [5].into()
    );
}

#[test]
fn a_map_reads_as_in_infiniband_diags_and_as_people_save_it() {
    let text = "\u{feff}# switches\r\n\r\n 0x1\t\"leaf 1\" # rack 7\r\n0X0A leaf two # bare\r0x1 \"again\"\n11 \"a#b\"\n\
                0x3\n0x4 # no name\n0x5 \"\"\n0002:c903:00a1:b2c3 “spine”\n0x6 \"open";
    let map = NodeNameMap::parse(text).unwrap();
    let names = [1, 10, 11, 0x0002_c903_00a1_b2c3, 6].map(|guid| map.name_of(Guid(guid)).unwrap());
    assert_eq!(names, ["leaf 1", "leaf two", "a", "spine", "open"]);
    assert_eq!([3, 4, 5].map(|guid| map.name_of(Guid(guid))), [None; 3]);
    for word in ["guid", "0x1,\"a\"", "0x1\"a\"", "0x", "0x10000000000000000", "0123"] {
        let error = NodeNameMap::parse(&format!("0x2 \"b\"\n{word} \"a\"")).unwrap_err();
        assert_eq!(error, MapError { line: 2, word: word.to_owned() });
    }
}
