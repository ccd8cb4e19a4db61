//! The fleet simulation: the product's engine on every host, against a model of OpenSM.

mod plot;
#[allow(dead_code, unused_imports, reason = "the engine's tests use the rest")]
#[path = "../../tests/engine/sim/mod.rs"]
mod sim;

use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

use clap::Parser;
use nodedescd::engine::Pacing;

use crate::sim::fleet::{Fleet, Recovery, UNPACED, Upset};

const SIZES: [usize; 4] = [200, 2_000, 20_000, 48_000];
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

fn print_row(fleet: Fleet, upset: Upset, pacing: &str, recovery: &Recovery) {
    let time_to = |share| recovery.time_to(share).map_or("never".to_owned(), |time| format!("{} s", time.as_secs()));
    println!(
        "| {} | {upset:?} | {pacing} | {} | {} | {:.2} s | {} | {:.2} | {:.2} |",
        fleet.ports,
        time_to(0.99),
        time_to(1.0),
        recovery.worst_delay().as_secs_f64(),
        recovery.dropped_queries,
        recovery.queries_per_port,
        recovery.probes_per_port
    );
}

fn main() -> Result<(), Box<dyn Error>> {
    let Arguments { query_cost: measured, seed, plot, .. } = Arguments::parse();
    let fleet =
        |ports, pacing| query_cost(&measured, ports).map(|query_cost| Fleet { ports, query_cost, pacing, seed });
    println!(
        "| Ports | Event | Pacing | 99% right | All right | Worst SA delay | Dropped | Queries per port | Probes per port |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    let mut plotted = Vec::new();
    for (label, pacing) in [("on", Pacing::DAEMON), ("off", UNPACED)] {
        for ports in SIZES {
            for upset in [Upset::MassBoot, Upset::Failover] {
                let fleet = fleet(ports, pacing)?;
                let recovery = fleet.recover_from(upset);
                print_row(fleet, upset, label, &recovery);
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
