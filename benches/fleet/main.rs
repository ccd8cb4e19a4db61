//! The fleet simulation: the product's engine on every host, against a model of OpenSM.

mod plot;
#[allow(dead_code, unused_imports, reason = "the engine's tests use the rest")]
#[path = "../../tests/engine/sim/mod.rs"]
mod sim;

use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

use clap::Parser;
use nodedescd::config::Settings;
use nodedescd::engine::Pacing;

use crate::sim::fleet::{Fleet, Recovery, UNPACED, Upset};

/// In seconds. Beside these, nothing may be dropped, and a port may make three queries on average.
struct Target {
    ports: usize,
    most_right: f64,
    all_right: f64,
    sa_delay: f64,
}

const TARGETS: [Target; 4] = [
    Target { ports: 200, most_right: 30.0, all_right: 120.0, sa_delay: 0.1 },
    Target { ports: 2_000, most_right: 60.0, all_right: 180.0, sa_delay: 0.5 },
    Target { ports: 20_000, most_right: 300.0, all_right: 480.0, sa_delay: 2.0 },
    Target { ports: 48_000, most_right: f64::INFINITY, all_right: f64::INFINITY, sa_delay: 5.0 },
];
const PLOTTED_SIZE: usize = 20_000;

#[derive(Parser)]
struct Arguments {
    /// OpenSM's cost per query at two or more fabric sizes, as `benches/run sa` measures it
    #[arg(long, required = true, value_name = "NODES:MICROSECONDS", value_delimiter = ',', value_parser = measurement)]
    query_cost: Vec<(f64, f64)>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[arg(long, default_value = "docs/fleet.svg")]
    plot: PathBuf,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn measurement(text: &str) -> Result<(f64, f64), Box<dyn Error + Send + Sync>> {
    let (nodes, microseconds) = text.split_once(':').ok_or("expected NODES:MICROSECONDS")?;
    Ok((nodes.parse()?, microseconds.parse()?))
}

/// On the line through the two nearest measurements: the walk is linear in the table.
fn query_cost(measured: &[(f64, f64)], ports: usize) -> Result<Duration, Box<dyn Error>> {
    let ports = ports as f64;
    let pair = measured.windows(2).find(|pair| pair[1].0 >= ports).or(measured.windows(2).last());
    let Some(&[(small, low), (large, high)]) = pair else { return Err("two measurements are needed".into()) };
    Ok(Duration::try_from_secs_f64((low + (high - low) * (ports - small) / (large - small)) / 1e6)?)
}

impl Target {
    fn is_met(&self, upset: Upset, recovery: &Recovery) -> bool {
        // Only the slow poll notices a failover.
        let poll = Settings::default().poll_interval.filter(|_| upset == Upset::Failover).unwrap_or_default();
        let is_within =
            |share, limit| recovery.time_to(share).is_some_and(|time| time.as_secs_f64() <= limit + poll.as_secs_f64());
        is_within(0.99, self.most_right)
            && is_within(1.0, self.all_right)
            && recovery.worst_delay().as_secs_f64() <= self.sa_delay
            && recovery.dropped_queries == 0
            && recovery.queries_per_port <= 3.0
    }
}

fn print_row(target: &Target, upset: Upset, pacing: &str, recovery: &Recovery) {
    let time_to = |share| recovery.time_to(share).map_or("never".to_owned(), |time| format!("{} s", time.as_secs()));
    println!(
        "| {} | {upset:?} | {pacing} | {} | {} | {:.2} s | {} | {:.2} | {:.2} | {} |",
        target.ports,
        time_to(0.99),
        time_to(1.0),
        recovery.worst_delay().as_secs_f64(),
        recovery.dropped_queries,
        recovery.queries_per_port,
        recovery.probes_per_port,
        if target.is_met(upset, recovery) { "met" } else { "MISSED" }
    );
}

fn main() -> Result<(), Box<dyn Error>> {
    let Arguments { query_cost: measured, seed, plot, .. } = Arguments::parse();
    let fleet =
        |ports, pacing| query_cost(&measured, ports).map(|query_cost| Fleet { ports, query_cost, pacing, seed });
    println!(
        "| Ports | Event | Pacing | 99% right | All right | Worst SA delay | Dropped | Queries per port | Probes per port | Targets |"
    );
    println!("|---|---|---|---|---|---|---|---|---|---|");
    let mut plotted = Vec::new();
    for (label, pacing) in [("on", Pacing::DAEMON), ("off", UNPACED)] {
        for target @ &Target { ports, .. } in &TARGETS {
            for upset in [Upset::MassBoot, Upset::Failover] {
                let recovery = fleet(ports, pacing)?.recover_from(upset);
                print_row(target, upset, label, &recovery);
                if (ports, upset) == (PLOTTED_SIZE, Upset::MassBoot) {
                    plotted.push((label, recovery));
                }
            }
        }
    }
    let load = fleet(PLOTTED_SIZE, Pacing::DAEMON)?.settled_load();
    println!("\nSettled, {PLOTTED_SIZE} ports take {:.2}% of one SM core.", load * 100.0);
    plot::draw(&plot, PLOTTED_SIZE, &plotted)
}
