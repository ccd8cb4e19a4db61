//! What the daemon's own MADs cost a real OpenSM. `benches/sa/measure` starts one on ibsim, and then this.

mod crowd;
mod ibsim;
#[allow(dead_code, unused_imports, reason = "the engine's tests use the rest")]
#[path = "../../tests/engine/sim/mod.rs"]
mod sim;

use std::error::Error;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use ibsim::Host;
use nodedescd::wire::mad::{self, Class, Mad};
use nodedescd::wire::node_record::NodeRecord;
use nodedescd::wire::trap;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const QUERIES_PER_HOST: u32 = 10;
/// Ample for OpenSM to finish with a message that has no reply.
const SETTLE: Duration = Duration::from_millis(10);

fn main() -> Result<()> {
    let mut arguments: Vec<String> = env::args().skip(1).collect();
    // `cargo bench` adds this last, and `cargo test --all-targets` does not.
    if arguments.pop().as_deref() != Some("--bench") {
        return Ok(());
    }
    match arguments.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        [simulator, opensm, "costs", nodes @ ..] => print_costs(simulator, &OpenSm { pid: opensm.parse()? }, nodes),
        [simulator, opensm, "crowd", lid_file, query_cost, event] => {
            let query_cost = Duration::from_micros(query_cost.parse()?);
            crowd::compare(simulator, &OpenSm { pid: opensm.parse()? }, lid_file, query_cost, event)
        }
        _ => Err("this needs a running OpenSM: use `benches/run sa`".into()),
    }
}

/// Five times in microseconds: OpenSM's CPU time and the round trip for a NodeRecord query, the
/// same for ClassPortInfo, and the CPU time for a trap.
fn print_costs(simulator: &str, sm: &OpenSm, nodes: &[&str]) -> Result<()> {
    let samples = nodes.iter().map(|node| sample(sm, &Host::attach(simulator, node, 0)?, node));
    let samples = samples.collect::<Result<Vec<_>>>()?;
    let medians = (0..5).map(|column| {
        let mut times: Vec<Duration> = samples.iter().map(|sample| sample[column]).collect();
        times.sort();
        Ok(times.get(times.len() / 2).ok_or("no nodes were named")?.as_micros().to_string())
    });
    println!("{}", medians.collect::<Result<Vec<_>>>()?.join(" "));
    Ok(())
}

/// One host's mean of each time. It sends a single trap, since OpenSM ignores a noisy port.
fn sample(sm: &OpenSm, host: &Host, name: &str) -> Result<[Duration; 5]> {
    let record = sm.cost(QUERIES_PER_HOST, |transaction| {
        let reply = ask(host, &NodeRecord::request(Some(host.node_guid), host.port_guid, transaction))?;
        let record = NodeRecord::from_reply(&reply)?;
        let is_ours = record.port_guid == host.port_guid.0 && record.description().as_bytes() == name.as_bytes();
        is_ours.then_some(()).ok_or_else(|| format!("{name} got the record of {}", record.description()).into())
    })?;
    let baseline = sm.cost(QUERIES_PER_HOST, |transaction| {
        mad::sa_reply(&ask(host, &mad::class_port_info_request(transaction))?)?;
        Ok(())
    })?;
    let trap = sm.cost(1, |transaction| {
        Ok(host.send_to_sm(Class::SUBNET, &trap::description_changed(host.lid, host.capability_mask, transaction))?)
    })?;
    Ok([record.cpu, record.elapsed, baseline.cpu, baseline.elapsed, trap.cpu])
}

fn ask(host: &Host, request: &Mad) -> Result<Mad> {
    host.send_to_sm(Class::ADMINISTRATION, request)?;
    let reply = host.receive()?;
    mad::answers(&reply, request).then_some(reply).ok_or_else(|| "the SA answered another question".into())
}

struct Cost {
    cpu: Duration,
    elapsed: Duration,
}

struct OpenSm {
    pid: u32,
}

impl OpenSm {
    /// The mean over `count` calls, one after the other.
    fn cost(&self, count: u32, call: impl FnMut(u32) -> Result<()>) -> Result<Cost> {
        let (cpu_before, started) = (self.cpu_time()?, Instant::now());
        (1..=count).try_for_each(call)?;
        let elapsed = started.elapsed();
        thread::sleep(SETTLE);
        Ok(Cost { cpu: (self.cpu_time()? - cpu_before) / count, elapsed: elapsed / count })
    }

    /// Of all its threads. Unlike `stat`, `schedstat` counts nanoseconds.
    fn cpu_time(&self) -> Result<Duration> {
        let threads = fs::read_dir(format!("/proc/{}/task", self.pid))?;
        let time = |thread: std::io::Result<fs::DirEntry>| {
            let counts = fs::read_to_string(thread?.path().join("schedstat"))?;
            Ok(Duration::from_nanos(counts.split(' ').next().unwrap_or_default().parse()?))
        };
        threads.map(time).sum()
    }
}
