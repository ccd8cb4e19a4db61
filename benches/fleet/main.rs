//! The fleet simulation: the product's engine on every host, against a model of OpenSM.

mod cases;
mod plot;
#[allow(dead_code, unused_imports, reason = "the engine's tests use the rest")]
#[path = "../../tests/engine/sim/mod.rs"]
mod sim;

use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

use clap::Parser;

use crate::cases::{Case, PLOTTED_SIZE};
use crate::sim::fleet::{Fleet, Recovery, UNPACED, Upset};

const DAY: Duration = Duration::from_secs(24 * 3600);

#[derive(Parser)]
struct Arguments {
    /// OpenSM's cost per query at two or more fabric sizes, as `benches/run sa` measures it
    #[arg(long, required = true, value_name = "NODES:MICROSECONDS", value_delimiter = ',', value_parser = measurement)]
    query_cost: Vec<(f64, f64)>,
    /// Runs of each case; a lone host gets a hundred times as many
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u64).range(1..1000))]
    seeds: u64,
    /// Run only the cases with this in their names, which include Settled and Plot
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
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
fn query_cost(measured: &[(f64, f64)], ports: u32) -> Result<Duration, Box<dyn Error>> {
    let ports = f64::from(ports);
    let pair = measured.windows(2).find(|pair| pair[1].0 >= ports).or(measured.windows(2).last());
    let Some(&[(small, low), (large, high)]) = pair else { return Err("two measurements are needed".into()) };
    Ok(Duration::try_from_secs_f64((low + (high - low) * (ports - small) / (large - small)) / 1e6)?)
}

/// The lowest and the highest that any run gave.
fn range(runs: &[Recovery], figure: impl Fn(&Recovery) -> f64) -> (f64, f64) {
    runs.iter().map(figure).fold((f64::INFINITY, 0.0), |(low, high), value| (low.min(value), high.max(value)))
}

fn run(case: &Case, seeds: u64) {
    let seeds = if case.fleet.lids.len() == 1 { seeds * 100 } else { seeds };
    let runs: Vec<Recovery> =
        (1..=seeds).map(|seed| Fleet { seed, ..case.fleet.clone() }.recover_from(case.upset)).collect();
    let time_to = |share| range(&runs, |run| run.time_to(share).map_or(f64::INFINITY, |time| time.as_secs_f64()));
    let span = |(low, high): (f64, f64)| if low == high { format!("{low} s") } else { format!("{low} to {high} s") };
    let worst = |figure: fn(&Recovery) -> f64| range(&runs, figure).1;
    let (delay, queries) = (worst(|run| run.worst_delay().as_secs_f64()), worst(|run| run.queries_per_port));
    let dropped = worst(|run| run.dropped_queries as f64);
    let verdict = match case.target {
        Some(target @ [most_right, all_right, queue]) => {
            let is_in_time = time_to(0.99).1 <= most_right && time_to(1.0).1 <= all_right;
            let is_kind = delay <= queue && dropped == 0.0 && queries <= 3.0;
            format!("{target:?}: {}", if is_in_time && is_kind { "met" } else { "MISSED" })
        }
        None => String::new(),
    };
    println!(
        "| {} | {} | {} | {} | {:.0} s | {delay:.2} s | {dropped} | {queries:.2} | {:.1} | {:.2} | {verdict} |",
        case.name,
        span(time_to(0.99)),
        span(time_to(1.0)),
        span(range(&runs, |run| run.samples.len() as f64)),
        worst(|run| run.sm_work.as_secs_f64()),
        worst(|run| run.probes_per_port),
        worst(|run| run.traps_per_port),
    );
}

fn main() -> Result<(), Box<dyn Error>> {
    let Arguments { query_cost: measured, seeds, only, plot, .. } = Arguments::parse();
    let fleet = |ports| Ok(Fleet::new(ports, query_cost(&measured, ports)?));
    println!(
        "| Case | 99% right | All right | All know it | SM's work | Worst queue | Dropped \
         | Queries per port | Probes | Traps | Targets for 99%, all and the queue, s |\n{}|",
        "|---".repeat(11)
    );
    let is_wanted = |name: &str| name.contains(only.as_deref().unwrap_or_default());
    for case in cases::all(fleet)? {
        if is_wanted(case.name) {
            run(&case, seeds);
        }
    }
    let paced = fleet(PLOTTED_SIZE)?;
    if is_wanted("Settled") {
        let load = paced.settled_load(DAY) * 100.0;
        let verdict = if load < 1.0 { "met" } else { "MISSED" };
        println!("\nSettled, {PLOTTED_SIZE} ports take {load:.2}% of one SM core. Under 1%: {verdict}.");
    }
    if is_wanted("Plot") {
        let runs = [("on", paced.clone()), ("off", Fleet { pacing: UNPACED, ..paced })];
        plot::draw(&plot, PLOTTED_SIZE, &runs.map(|(label, fleet)| (label, fleet.recover_from(Upset::MassBoot))))?;
    }
    Ok(())
}
