//! Time and peak memory of an audit, from the SA's replies to the finished report. See docs/performance.md.

use std::process::Command;
use std::time::{Duration, Instant};

use nodedescd::analysis::ask_nodes::OwnNames;
use nodedescd::analysis::audit::Audit;
use nodedescd::analysis::fabric::{Criteria, Fabric};
use nodedescd::analysis::host_list::HostList;
use nodedescd::analysis::inventory::Expected;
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
const INVENTORY: &str = "json, all, expect";

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let [hosts, bad_percent, format] = arguments.as_slice() {
        return measure(hosts.parse().unwrap(), bad_percent.parse().unwrap(), format);
    }
    println!("| Adapters | Bad names | Output | Time, ms | Peak memory, MiB | Of its worker, MiB |");
    println!("|---|---|---|---|---|---|");
    for (bad_percent, format) in [("14", "text"), ("100", "text"), ("100", "json"), ("14", INVENTORY)] {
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
    let mut criteria = Criteria::default();
    if format == INVENTORY {
        let mut list = HostList::default();
        list.add(&format!("a01-p1-dgx-[00001-{hosts:05}]")).unwrap();
        criteria = Criteria { expected: Expected::new(list.into_names()), lists_all: true, ..criteria };
    }
    let (nodes, lister_peak) = in_worker(move || Node::from_table(&node_table(hosts, bad_percent)).unwrap());
    let mut fabric = Fabric::judge(Guid(1), &nodes, &OwnNames::default(), &criteria);
    let lids = fabric.lids_of_findings();
    let (cables, locator_peak) = in_worker(move || {
        let mut cables = Cable::from_table(&link_table(hosts)).unwrap();
        cables.retain(|cable| lids.contains(&cable.from_lid));
        cables
    });
    fabric.locate(&nodes, &cables);
    drop((nodes, cables));
    let audit = Audit::new(vec![fabric], Vec::new(), criteria.expected.as_ref());
    let report = if format != "text" { output::json(&audit).unwrap() } else { audit.to_string() };
    let figures = [started.elapsed().as_secs_f64() * 1000.0, peak_mebibytes(), lister_peak.max(locator_peak)];

    let bad_names = usize::from(hosts / 100 * bad_percent);
    assert_eq!((audit.fabrics[0].adapters, audit.fabrics[0].bad_names), (hosts.into(), bad_names));
    assert!(audit.fabrics[0].findings.iter().all(|finding| finding.peer.is_some()), "every finding has its switch");
    let listed = if criteria.lists_all { hosts.into() } else { bad_names };
    assert!(report.matches("0x0002c903").count() >= listed, "every finding is in the report");
    assert_eq!(audit.inventory.map(|inventory| inventory.missing.len()), criteria.lists_all.then_some(bad_names));
    println!("{figures:?}");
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
            _ if lid % 100 >= bad_percent => (1, format!("a01-p1-dgx-{lid:05} mlx5_0")),
            _ if lid % 2 == 0 => (1, "MT4129 ConnectX7   Mellanox Technologies".to_owned()),
            _ => (1, format!("cloned-image-{:02} mlx5_0", lid % 100)),
        };
        let mut record = [0; 112];
        record[..2].copy_from_slice(&lid.to_be_bytes());
        record[6] = kind;
        record[16..24].copy_from_slice(&(0x0002_c903_0000_0000 + u64::from(lid)).to_be_bytes());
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
