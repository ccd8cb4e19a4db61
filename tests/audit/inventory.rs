//! `--expect`, `--hostlist` and `--prometheus`.

use nodedescd::analysis::ask_nodes::OwnNames;
use nodedescd::analysis::audit::{Audit, Unaudited};
use nodedescd::analysis::fabric::{Criteria, Fabric};
use nodedescd::analysis::inventory::Expected;
use nodedescd::model::{Exit, Guid, Text};
use nodedescd::output::audit_metrics::metrics;
use nodedescd::output::host_list::stale_hosts;
use nodedescd::wire::node_record::NodeKind::Adapter;

use crate::fabrics::{judge_by, place};
use crate::node;

fn expecting(hosts: &str) -> Criteria {
    Criteria { expected: Expected::new(hosts.split_whitespace().map(str::to_owned).collect()), ..Criteria::default() }
}

fn fabric(first_lid: u16, names: &[&str], criteria: &Criteria) -> Fabric {
    let nodes: Vec<_> = names.iter().zip(first_lid..).map(|(name, lid)| node(Adapter, lid, name)).collect();
    judge_by(&nodes, &OwnNames::default(), criteria)
}

fn audit(hosts: &str, names: &[&str], unaudited: Vec<Unaudited>) -> Audit {
    let criteria = expecting(hosts);
    Audit::new(vec![fabric(1, names, &criteria)], unaudited, criteria.expected.as_ref())
}

#[test]
fn hosts_are_missing_or_short_over_all_fabrics_together() {
    let criteria = expecting("gpu1 gpu2 gpu3 gpu4 gpu5");
    let first = fabric(1, &["gpu1 mlx5_0", "gpu2 mlx5_0", "gpu3 mlx5_0", "other mlx5_0"], &criteria);
    let second = Fabric { ports: vec![place("mlx5_1")], ..fabric(10, &["gpu1 mlx5_1", "gpu3 mlx5_1"], &criteria) };
    let audit = Audit::new(vec![first, second], Vec::new(), criteria.expected.as_ref());
    assert_eq!(audit.verdict, Exit::Wrong);
    insta::assert_snapshot!(audit, @r"
    0 bad names among 6 adapters on 2 fabrics; of 5 hosts, 2 missing and 1 short
    fabric of mlx5_0 port 1: bad names on 0 of 4 adapters
    fabric of mlx5_1 port 1: bad names on 0 of 2 adapters
    missing: gpu[4-5]
    short, with 1 of the usual 2 adapters: gpu2

    missing  No adapter has its name. It is off, unplugged or misnamed: run nodedescd status on it.
    short    A card of the host is down, gone or misnamed: run nodedescd status on it.
    ");
}

#[test]
fn a_host_is_found_whatever_its_case_its_domain_and_its_place_in_the_name() {
    let names = ["WIN01", "a.example.org HCA-1", "b mlx5_0", "rack3 c mlx5_0", "d-mlx5_0", "e.x HCA-1", "e.y HCA-1"];
    assert_eq!(audit("win01 a B.example.org c d e.x e.y", &names, Vec::new()).verdict, Exit::Right);
    let near_misses = audit("gpu1 10.0.0.1", &["gpu01 mlx5_0", "gpu10 mlx5_0", "10.0.0.2 mlx5_0"], Vec::new());
    assert_eq!(near_misses.inventory.unwrap().missing, ["gpu1", "10.0.0.1"]);
}

#[test]
fn a_host_is_short_only_beside_a_majority() {
    let verdict = |names: &[&str]| audit("a b c d", names, Vec::new()).verdict;
    assert_eq!(verdict(&["a HCA-1", "a HCA-2", "b HCA-1", "b HCA-2", "c HCA-1", "d HCA-1"]), Exit::Right);
    assert_eq!(verdict(&["a HCA-1", "a HCA-2", "b HCA-1", "b HCA-2", "c HCA-1", "c HCA-2", "d HCA-1"]), Exit::Wrong);
}

#[test]
fn a_host_is_not_called_missing_where_we_could_not_look() {
    let audit = audit("a b", &["a mlx5_0"], vec![Unaudited { place: place("mlx5_1"), error: "why".to_owned() }]);
    assert_eq!(audit.verdict, Exit::Unverified);
    assert!(!audit.to_string().contains("missing") && !metrics(&audit).contains("missing"));
    assert_eq!(Audit::new(Vec::new(), Vec::new(), expecting("a").expected.as_ref()).verdict, Exit::Unverified);
}

#[test]
fn only_valid_hostnames_reach_a_shell() {
    let own_names =
        ["gpu4 mlx5_0", "gpu4 mlx5_1", "gpu7 HCA-1", "", "a;reboot x", "@all x", "n[1-9] x", "a,b x", "a\x1b x"];
    let nodes: Vec<_> = (1..=10).map(|lid| node(Adapter, lid, format!("old{lid} mlx5_0"))).collect();
    let answers = own_names.iter().zip(1..).map(|(name, guid)| (Guid(guid), Some(Text::new(name))));
    let own_names = OwnNames { answers: answers.chain([(Guid(10), None)]).collect(), error: None };
    let stale = |criteria: Criteria| {
        let audit = Audit::new(vec![judge_by(&nodes, &own_names, &criteria)], Vec::new(), None);
        stale_hosts(&audit, criteria.expected.as_ref())
    };
    let (list, remarks) = stale(Criteria::default());
    assert_eq!(list, "gpu[4,7],old4\n");
    insta::assert_snapshot!(remarks, @r#"
    nodedescd: left out: 0x0000000000000005 is stale, and has no valid hostname: "a;reboot x"
    nodedescd: left out: 0x0000000000000006 is stale, and has no valid hostname: "@all x"
    nodedescd: left out: 0x0000000000000007 is stale, and has no valid hostname: "n[1-9] x"
    nodedescd: left out: 0x0000000000000008 is stale, and has no valid hostname: "a,b x"
    nodedescd: left out: 0x0000000000000009 is stale, and has no valid hostname: "a\u{1b} x"
    nodedescd: left out: 0x000000000000000a did not answer: "old10 mlx5_0"
    "#);
    assert_eq!(stale(expecting("GPU7.example.org gpu8")).0, "GPU7.example.org\n");
}

#[test]
fn metrics_count_by_fabric_and_problem() {
    let metrics = metrics(&audit("a b", &["a mlx5_0", "HCA-1"], Vec::new()));
    let samples: Vec<&str> = metrics.lines().filter(|line| !line.starts_with('#')).collect();
    insta::assert_snapshot!(samples.join("\n"), @r#"
    nodedescd_audit_fabrics 1
    nodedescd_audit_unaudited_ports 0
    nodedescd_audit_adapters{fabric="mlx5_0 port 1"} 2
    nodedescd_audit_bad_names{fabric="mlx5_0 port 1"} 1
    nodedescd_audit_problems{fabric="mlx5_0 port 1",problem="empty"} 0
    nodedescd_audit_problems{fabric="mlx5_0 port 1",problem="factory"} 0
    nodedescd_audit_problems{fabric="mlx5_0 port 1",problem="placeholder"} 1
    nodedescd_audit_problems{fabric="mlx5_0 port 1",problem="duplicate"} 0
    nodedescd_audit_problems{fabric="mlx5_0 port 1",problem="unprintable"} 0
    nodedescd_audit_problems{fabric="mlx5_0 port 1",problem="quotes"} 0
    nodedescd_audit_problems{fabric="mlx5_0 port 1",problem="stray-blank"} 0
    nodedescd_audit_problems{fabric="mlx5_0 port 1",problem="too-long"} 0
    nodedescd_audit_problems{fabric="mlx5_0 port 1",problem="stale"} 0
    nodedescd_audit_problems{fabric="mlx5_0 port 1",problem="unanswered"} 0
    nodedescd_audit_expected_hosts 2
    nodedescd_audit_missing_hosts 1
    nodedescd_audit_short_hosts 0
    "#);
}
