//! `--expect`, `--hostlist` and `--prometheus`.

use nodedescd::analysis::ask_nodes::OwnNames;
use nodedescd::analysis::audit::{Audit, LeftOutCause, UnreadPorts};
use nodedescd::analysis::criteria::Criteria;
use nodedescd::analysis::inventory::Inventory;
use nodedescd::model::{DeviceId, Exit, Guid, Identity, Text};
use nodedescd::naming::{self, Candidate, Hostname, Rules, Wanted};
use nodedescd::output::audit::{hosts_to_fix, metrics};
use nodedescd::wire::node_record::Node;

use crate::support::{
    FACTORY, adapters, audit, audit_asked, audit_with, criteria, expecting, place, records, second_port, settings,
    unaudited,
};

fn audit_names(hosts: &str, names: &[&str]) -> Audit {
    audit(&[&adapters(1, names)], &expecting(hosts))
}

fn inventory(hosts: &str, names: &[&str]) -> Inventory {
    audit_names(hosts, names).inventory.unwrap()
}

fn short_hosts(hosts: &str, fabrics: &[&[Node]]) -> Vec<String> {
    audit(fabrics, &expecting(hosts)).inventory.unwrap().short.into_iter().map(|short| short.host).collect()
}

/// For adapters that the SM knows by their factory text, and that have these names.
fn hosts_to_fix_of(own_names: &[&str], criteria: &Criteria) -> (String, String) {
    let answers = own_names.iter().zip(1..).map(|(name, guid)| (Guid(guid), Some(Text::new(name)))).collect();
    let nodes = adapters(1, &vec![FACTORY; own_names.len()]);
    hosts_to_fix(&audit_asked(&nodes, OwnNames { answers, error: None }, criteria), criteria)
}

#[test]
fn hosts_are_missing_short_or_unexpected() {
    let first = adapters(1, &["gpu1 mlx5_0", "gpu2 mlx5_0", "gpu3 mlx5_0", "other mlx5_0"]);
    let second = adapters(10, &["gpu1 mlx5_1", "gpu3 mlx5_1"]);
    let audit = audit(&[&first, &second], &expecting("gpu1 gpu2 gpu3 gpu4 gpu5"));
    assert_eq!(audit.verdict, Exit::Wrong);
    insta::assert_snapshot!(audit, @r#"
    0 bad names among 6 adapters on 2 fabrics; of 5 hosts, 2 missing and 1 short
    fabric of mlx5_0 port 1: bad names on 0 of 4 adapters
    fabric of mlx5_1 port 1: bad names on 0 of 2 adapters
    missing: gpu[4-5]
    short, with 0 of the usual 1 port on the fabric of mlx5_1 port 1: gpu2
    unexpected: other

    missing     No adapter has its name. It is off, unplugged or misnamed: run nodedescd status on it.
    short       A port of the host is down, misnamed or cabled to another fabric: run nodedescd status
                on it.
    unexpected  It may be a missing host under a wrong name. nodedescd audit HOST shows where it is
                cabled.
    "#);
    let shortfall = serde_json::json!({"fabric": {"device": "mlx5_1", "port": 1}, "ports": 0, "usual_ports": 1});
    let expected = serde_json::json!({
        "verdict": "wrong", "expected": 5, "missing": ["gpu4", "gpu5"], "nameless": [], "unexpected": ["other"],
        "usual_adapters": 2, "short": [{"host": "gpu2", "adapters": 1, "fabrics": [shortfall]}],
    });
    assert_eq!(serde_json::to_value(audit.inventory).unwrap(), expected);
}

#[test]
fn an_unexpected_host_fails_nothing_and_an_ignored_one_is_not_listed() {
    let nodes = adapters(1, &["a mlx5_0", "ip-10-1-4-22 mlx5_0", "IP-10-1-4-22 mlx5_1", "ufm HCA-1"]);
    let audit = audit(&[&nodes], &criteria("audit_ignore = ['ufm']", "a"));
    assert_eq!((audit.verdict, audit.inventory.unwrap().unexpected.len()), (Exit::Right, 1));
}

#[test]
fn a_host_is_found_whatever_its_case_and_its_place_in_the_name() {
    let names = ["WIN01", "a.example.org HCA-1", "b mlx5_0", "rack3 c mlx5_0", "d-mlx5_0", "e.x HCA-1", "e.y HCA-1"];
    assert_eq!(audit_names("win01 a B.example.org c d e.x e.y.", &names).verdict, Exit::Right);
    let near_misses = inventory("gpu1 10.0.0.1", &["gpu01 mlx5_0", "gpu10 mlx5_0", "10.0.0.2 mlx5_0"]);
    assert_eq!(near_misses.missing, ["gpu1", "10.0.0.1"]);
}

#[test]
fn a_domain_is_ignored_only_where_one_side_has_none() {
    assert_eq!(inventory("w1.blue.example.org", &["w1.green.example.org HCA-1"]).missing, ["w1.blue.example.org"]);
    assert_eq!(hosts_to_fix_of(&["w1.green.example.org HCA-1"], &expecting("w1.blue.example.org")).0, "");
    // A bare name could be either host's.
    assert_eq!(hosts_to_fix_of(&["w1 HCA-1"], &expecting("w1.blue w1.green")).0, "");
    for name in ["node07 mlx5_0", "node07.example.org mlx5_0"] {
        let inventory = inventory("node07 NODE07.example.org", &[name]);
        assert_eq!((inventory.verdict, inventory.expected), (Exit::Right, 1));
    }
}

#[test]
fn a_host_is_found_by_every_name_that_the_settings_would_give_it() {
    let long = format!("{}-01", "h".repeat(58));
    for (format, host) in [("%h %d", &*long), ("ib%h HCA-%n", "gpu7"), ("ib%h HCA-%n", &long), ("r3 %H-ib %d", "a.org")]
    {
        let file = format!("format = '{format}'");
        let (criteria, name) = (criteria(&file, host), published_name(&settings(&file).rules, host));
        assert_eq!(audit(&[&adapters(1, &[&name])], &criteria).verdict, Exit::Right, "{name}");
        assert_eq!(hosts_to_fix_of(&[&name], &criteria).0, format!("{host}\n"));
        // With no list, a shortened hostname cannot be told, and is not passed off as one.
        let unlisted = hosts_to_fix_of(&[&name], &Criteria { expected: None, ..criteria }).0;
        assert_eq!(unlisted, if host == long { String::new() } else { format!("{host}\n") }, "{name}");
    }
}

fn published_name(rules: &Rules, host: &str) -> String {
    let name = Text::new("mlx5_0");
    let identity = Identity { id: DeviceId(0), parent: name.clone(), name, shares_parent: false, pci_address: None };
    let device = Candidate { identity: &identity, properties: None, number: Some(1) };
    match &naming::plan(rules, Hostname::real(host, &[]).as_ref(), &[device]).wanted[0] {
        Wanted::Text(name) => name.as_str().to_owned(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_list_that_matches_nothing_gets_one_line() {
    assert!(audit_names("node003", &["node001 mlx5_0"]).to_string().contains("\nmissing: node003\n"), "it may be off");
    let audit = audit_names("node001-ib0 node002-ib0", &["login mlx5_0", "node001 mlx5_0", "node002 mlx5_0"]);
    insta::assert_snapshot!(audit, @r#"
    0 bad names among 3 adapters on 1 fabric; of 2 hosts, 2 missing and 0 short
    fabric of mlx5_0 port 1: bad names on 0 of 3 adapters
    no expected host matches: the list has "node001-ib0", and the fabric has "node001"
    "#);
}

#[test]
fn a_host_is_short_only_beside_a_majority() {
    let verdict = |names: &[&str]| audit_names("a b c d", names).verdict;
    assert_eq!(verdict(&["a HCA-1", "a HCA-2", "b HCA-1", "b HCA-2", "c HCA-1", "d HCA-1"]), Exit::Right);
    assert_eq!(verdict(&["a HCA-1", "a HCA-2", "b HCA-1", "b HCA-2", "c HCA-1", "c HCA-2", "d HCA-1"]), Exit::Wrong);
}

#[test]
fn ports_are_counted_and_for_each_fabric() {
    let mut cards = adapters(1, &["a mlx4_0", "b mlx4_0", "c mlx4_0"]);
    cards.extend([second_port(&cards[0], 11), second_port(&cards[1], 12)]);
    assert_eq!(short_hosts("a b c", &[&cards]), ["c"]);

    let compute = adapters(1, &["a mlx5_0", "b mlx5_0", "c mlx5_0", "c mlx5_1"]);
    assert_eq!(short_hosts("a b c", &[&compute, &adapters(11, &["a mlx5_1", "b mlx5_1"])]), ["c"]);
}

#[test]
fn a_host_of_one_cluster_is_not_short_on_the_fabric_of_another() {
    let large = adapters(1, &["head mlx5_0", "a mlx5_0", "b mlx5_0", "c mlx5_0"]);
    assert_eq!(short_hosts("head a b c x", &[&large, &adapters(11, &["head mlx5_1", "x mlx5_0"])]), [""; 0]);
}

#[test]
fn the_planes_of_a_port_count_once() {
    let mut nodes = adapters(1, &["a mlx5_0", "b mlx5_0", "c mlx5_0", ""]);
    for plane in 2..=4 {
        nodes.extend([0, 1, 3].map(|index| Node { port: plane, ..nodes[index].clone() }));
    }
    let audit = audit(&[&nodes], &expecting("a b c"));
    assert_eq!((audit.fabrics[0].adapters, audit.fabrics[0].findings.len()), (4, 1));
    assert_eq!(audit.inventory.unwrap().verdict, Exit::Right);
}

#[test]
fn a_host_is_not_called_missing_where_we_could_not_look() {
    let fabrics = [records("mlx5_0", &adapters(1, &["a mlx5_0"]))];
    let partial = audit_with(&fabrics, unaudited(&["mlx5_1"], "why"), &expecting("a b"));
    assert_eq!(partial.verdict, Exit::Unverified);
    assert!(!partial.to_string().contains("missing") && !metrics(&partial).contains("missing"));
    assert_eq!(audit(&[], &expecting("a")).verdict, Exit::Unverified);
}

#[test]
fn a_port_that_never_had_a_link_is_mentioned_only_beside_missing_hosts() {
    let run = |hosts| {
        let mut unread = UnreadPorts::default();
        unread.leave_out(place("mlx5_1"), LeftOutCause::NeverLinked);
        let audit = audit_with(&[records("mlx5_0", &adapters(1, &["a mlx5_0"]))], unread, &expecting(hosts));
        (audit.verdict, audit.to_string().contains("mlx5_1"))
    };
    assert_eq!([run(""), run("a"), run("a b")], [(Exit::Right, false), (Exit::Right, false), (Exit::Wrong, true)]);
}

#[test]
fn only_valid_hostnames_reach_a_shell() {
    let own_names =
        ["gpu4 mlx5_0", "gpu4 mlx5_1", "gpu7 HCA-1", "", "a;reboot x", "@all x", "n[1-9] x", "a,b x", "a\x1b x"];
    let mut nodes = adapters(1, &Vec::from_iter((1..=10).map(|lid| format!("old{lid} mlx5_0"))));
    nodes.extend(adapters(11, &[FACTORY]));
    let to_fix = |criteria: Criteria| {
        let answers = own_names.iter().zip(1..).map(|(name, guid)| (Guid(guid), Some(Text::new(name))));
        let own_names = OwnNames { answers: answers.chain([(Guid(10), None)]).collect(), error: None };
        hosts_to_fix(&audit_asked(&nodes, own_names, &criteria), &criteria)
    };
    let (list, omissions) = to_fix(Criteria::default());
    assert_eq!(list, "gpu[4,7],old4\n");
    insta::assert_snapshot!(omissions, @r#"
    nodedescd: left out: 0x000000000000000b is nameless, and its host is not known: "MT4119 ConnectX5   Mellanox Technologies"
    nodedescd: left out: 0x0000000000000005 is stale, and has no valid hostname: "a;reboot x"
    nodedescd: left out: 0x0000000000000006 is stale, and has no valid hostname: "@all x"
    nodedescd: left out: 0x0000000000000007 is stale, and has no valid hostname: "n[1-9] x"
    nodedescd: left out: 0x0000000000000008 is stale, and has no valid hostname: "a,b x"
    nodedescd: left out: 0x0000000000000009 is stale, and has no valid hostname: "a\u{1b} x"
    nodedescd: left out: 0x000000000000000a did not answer: "old10 mlx5_0"
    "#);
    assert_eq!(to_fix(expecting("GPU7.example.org gpu8")).0, "GPU7.example.org\n");
    assert_eq!(hosts_to_fix_of(&["rack0_blade2 mlx5_0"], &expecting("rack0_blade2")).0, "rack0_blade2\n");
}

#[test]
fn every_metric_is_as_in_the_sample_that_promtool_checks() {
    let audit = audit_names("a b", &["a mlx5_0", "HCA-1", "c mlx5_0"]);
    assert_eq!(metrics(&audit), include_str!("../promtool/audit-sample.prom"));
}
