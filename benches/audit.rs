//! Time and peak memory of an audit, from the SA's replies to the finished report. See docs/performance.md.

use std::process::Command;
use std::time::{Duration, Instant};

use nodedescd::analysis::ask_nodes::{OwnNames, ask_in_batches, ask_nodes};
use nodedescd::analysis::audit::{Audit, UnreadPorts};
use nodedescd::analysis::criteria::Criteria;
use nodedescd::analysis::expected::Expected;
use nodedescd::analysis::host_list::HostList;
use nodedescd::analysis::node_name_map::NodeNameMap;
use nodedescd::analysis::records::{FabricRecords, Place};
use nodedescd::app::runtime::block_on;
use nodedescd::linux::pool::Pool;
use nodedescd::linux::root::Root;
use nodedescd::model::Guid;
use nodedescd::output;
use nodedescd::wire::link_record::Cable;
use nodedescd::wire::node_record::Node;
use serde::Serialize;
use serde::de::DeserializeOwned;

const RUNS: usize = 5;
const HOSTS_PER_SWITCH: u16 = 32;
/// A three-level fat tree has so many cables for each host.
const CABLES_PER_HOST: usize = 3;
const EVERY_OPTION: &str = "every option";
/// Each is the share of bad names, and the output.
const CASES: [(&str, &str); 5] =
    [("14", "text"), ("100", "text"), ("100", "json"), ("14", "json, every option"), ("14", "hosts, every option")];

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let [hosts, bad_percent, format] = arguments.as_slice() {
        return measure(hosts.parse().unwrap(), bad_percent.parse().unwrap(), format);
    }
    println!("| Adapters | Bad names | Output | Time, ms | Peak memory, MiB | Of its worker, MiB |");
    println!("|---|---|---|---|---|---|");
    for (bad_percent, format) in CASES {
        for hosts in ["2000", "20000"] {
            // A process for each run, since a peak never comes down.
            let mut runs: Vec<[f64; 3]> = (0..RUNS).map(|_| run_alone(&[hosts, bad_percent, format])).collect();
            runs.sort_by(|a, b| a[0].total_cmp(&b[0]));
            let [time, own, worker] = runs[RUNS / 2];
            println!("| {hosts} | {bad_percent}% | {format} | {time:.0} | {own:.1} | {worker:.1} |");
        }
    }
}

fn run_alone(arguments: &[&str]) -> [f64; 3] {
    let output = Command::new(std::env::current_exe().unwrap()).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn measure(hosts: u16, bad_percent: u16, format: &str) {
    let started = Instant::now();
    let has_options = format.ends_with(EVERY_OPTION);
    let criteria = if has_options { every_option(hosts, format.starts_with("hosts")) } else { Criteria::default() };
    let (nodes, lister_peak) = in_worker(move || Node::from_table(&node_table(hosts, bad_percent)).unwrap());
    let own_names = if has_options { ask(&nodes, &criteria) } else { OwnNames::default() };
    let ports = vec![Place { device: "mlx5_0".to_owned(), port: Some(1) }];
    let records = [FabricRecords { sm_guid: Guid(1), ports, sees_everything: true, nodes, own_names }];
    let mut audit = Audit::new(&records, UnreadPorts::default(), &criteria);
    let lids = audit.fabrics[0].lids_of_findings();
    let (cables, locator_peak) = in_worker(move || {
        let mut cables = Cable::from_table(&link_table(hosts)).unwrap();
        cables.retain(|cable| lids.contains(&cable.from_lid));
        cables
    });
    audit.fabrics[0].locate(&records[0].nodes, &cables, &criteria.node_name_map);
    drop((records, cables));
    let report = if format.starts_with("json") { output::json(&audit).unwrap() } else { audit.to_string() };
    let (hosts_to_fix, _) =
        if has_options { output::audit::hosts_to_fix(&audit, &criteria) } else { Default::default() };
    let figures = [started.elapsed().as_secs_f64() * 1000.0, peak_mebibytes(), lister_peak.max(locator_peak)];

    let (fabric, bad_names) = (&audit.fabrics[0], usize::from(hosts / 100 * bad_percent));
    assert!(fabric.findings.iter().all(|finding| finding.peer.is_some()), "every finding has its switch");
    assert!(report.matches("0x0002c903").count() >= fabric.findings.len(), "every finding is in the report");
    if criteria.selected.is_none() {
        assert_eq!((fabric.adapters, fabric.bad_names), (hosts.into(), bad_names));
    }
    if let Some(inventory) = &audit.inventory {
        // Half of the bad names are clones, whose hosts are missing. The map tells whose the others are.
        assert_eq!([inventory.missing.len(), inventory.nameless.len()], [bad_names / 2; 2]);
        assert!(fabric.findings.len() >= usize::from(hosts) - bad_names / 2 && !hosts_to_fix.is_empty());
    }
    println!("{figures:?}");
}

/// `--all`, `--expect` and `--node-name-map`; and if it `selects_hosts`, every host as an argument.
fn every_option(hosts: u16, selects_hosts: bool) -> Criteria {
    let every_host = || {
        let mut list = HostList::default();
        list.add(&format!("a01-p1-dgx-[00001-{hosts:05}]")).unwrap();
        Expected::new(list.into_names(), &Criteria::default().host_words)
    };
    let map: String =
        (1..=switch_of(hosts, hosts)).map(|lid| format!("{:#x} \"{}\"\n", guid(lid), name(lid))).collect();
    Criteria {
        expected: every_host(),
        selected: selects_hosts.then(every_host).flatten(),
        node_name_map: NodeNameMap::parse(&map).unwrap(),
        lists_all: true,
        ..Criteria::default()
    }
}

/// Each node answers at once, and as the SM does.
fn ask(nodes: &[Node], criteria: &Criteria) -> OwnNames {
    let answer = |&lid: &u16| Some(nodes[usize::from(lid) - 1].name.clone());
    let asking = ask_nodes(nodes, criteria, &[()], async |(), remaining| {
        ask_in_batches(&remaining.lids, |batch| Ok(batch.iter().map(answer).collect()), || false)
    });
    block_on(async { Ok(asking.await) }).unwrap()
}

fn guid(lid: u16) -> u64 {
    0x0002_c903_0000_0000 + u64::from(lid)
}

fn name(lid: u16) -> String {
    format!("a01-p1-dgx-{lid:05} mlx5_0")
}

/// Through the product's own fork and pipe. Also gives the worker's peak memory.
fn in_worker<Reply: Serialize + DeserializeOwned + 'static>(call: impl Fn() -> Reply + 'static) -> (Reply, f64) {
    let pool = Pool::new(Root::new("/"));
    let run = pool.run(Duration::from_secs(60), move |_| (call(), PeakAtEnd::default()));
    let (reply, PeakAtEnd(peak)) = block_on(async { Ok(run.await) }).unwrap().unwrap();
    (reply, peak)
}

/// Serialises as the peak of that moment, when what comes before it in the reply has been serialised.
#[derive(Default, serde::Deserialize)]
struct PeakAtEnd(f64);

impl Serialize for PeakAtEnd {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(peak_mebibytes())
    }
}

fn peak_mebibytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    kibibytes.unwrap().trim().parse::<f64>().unwrap() / 1024.0
}

/// Hosts have the LIDs from 1, and their switches come after them.
fn switch_of(host: u16, hosts: u16) -> u16 {
    hosts + host.div_ceil(HOSTS_PER_SWITCH)
}

fn node_table(hosts: u16, bad_percent: u16) -> Vec<u8> {
    let record = |lid: u16| {
        let (kind, name) = match lid {
            _ if lid > hosts => (2, format!("leaf {lid}")),
            _ if lid % 100 >= bad_percent => (1, name(lid)),
            _ if lid % 2 == 0 => (1, "MT4129 ConnectX7   Mellanox Technologies".to_owned()),
            _ => (1, format!("cloned-image-{:02} mlx5_0", lid % 100)),
        };
        let mut record = [0; 112];
        record[..2].copy_from_slice(&lid.to_be_bytes());
        record[6] = kind;
        // Of the system image, the node and the port.
        record[8..32].copy_from_slice([guid(lid).to_be_bytes(); 3].as_flattened());
        record[44..][..name.len()].copy_from_slice(name.as_bytes());
        record
    };
    table((1..=switch_of(hosts, hosts)).map(record))
}

fn link_table(hosts: u16) -> Vec<u8> {
    let record = |from: u16, from_port: u8, to_port: u8, to: u16| {
        let ([from_high, from_low], [to_high, to_low]) = (from.to_be_bytes(), to.to_be_bytes());
        [from_high, from_low, from_port, to_port, to_high, to_low, 0, 0]
    };
    table((1..=hosts).flat_map(|host| {
        let (switch, port) = (switch_of(host, hosts), (host % HOSTS_PER_SWITCH) as u8 + 1);
        let from_switches = std::iter::repeat_n(record(switch, port, 1, host), 2 * CABLES_PER_HOST - 1);
        from_switches.chain([record(host, 1, port, switch)])
    }))
}

/// A GetTable reply, as the kernel hands it over.
fn table<const BYTES: usize>(records: impl Iterator<Item = [u8; BYTES]>) -> Vec<u8> {
    let mut header = [0; 56];
    header[45] = (BYTES / 8) as u8;
    header.into_iter().chain(records.flatten()).collect()
}
