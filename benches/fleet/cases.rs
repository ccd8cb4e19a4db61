//! What the fleet simulation runs, and what each run should achieve.

use std::error::Error;
use std::time::Duration;

use nodedescd::model::Lid;

use crate::sim::fleet::Upset::{Failover, HealthyBoot, MassBoot, Reboot};
use crate::sim::fleet::{Fleet, Others, UNPACED, Upset};

pub const PLOTTED_SIZE: u32 = 20_000;
const ANY: f64 = f64::INFINITY;

pub struct Case {
    pub name: &'static str,
    pub fleet: Fleet,
    pub upset: Upset,
    /// Seconds to 99% right and to all right, and of the SA's worst queue. Beside these, nothing
    /// may be dropped, and a port may make three queries on average.
    pub target: Option<[f64; 3]>,
}

pub fn all(fleet: impl Fn(u32) -> Result<Fleet, Box<dyn Error>>) -> Result<Vec<Case>, Box<dyn Error>> {
    let millis = Duration::from_millis;
    let (small, medium, large, full) = (fleet(200)?, fleet(2_000)?, fleet(20_000)?, fleet(48_000)?);
    let lone = |fleet: &Fleet, low, high| Fleet {
        lids: vec![Lid(fleet.lids.len() as u32)],
        latency: millis(low)..millis(high),
        ..fleet.clone()
    };
    let busy = |fleet: &Fleet, share, burst| Fleet { others: Some(Others { share, burst }), ..fleet.clone() };
    let eight_ports = Fleet { cards_per_host: 8, ..large.clone() };
    let slow_sm = Fleet { query_cost: large.query_cost * 4, ..large.clone() };
    let far_sm = Fleet { latency: millis(5)..millis(50), ..large.clone() };
    let farther_sm = Fleet { latency: millis(200)..millis(200), ..large.clone() };
    let many_threads = Fleet { sm_threads: 16, ..large.clone() };
    let sparse = Fleet { lids: medium.lids.iter().map(|lid| Lid(lid.0 * 24)).collect(), ..medium.clone() };
    let unpaced = Fleet { pacing: UNPACED, ..large.clone() };
    let cases = [
        ("Lone host at LID 20,000", lone(&large, 0, 0), Reboot, Some([5.0, 5.0, ANY])),
        ("Lone host at LID 48,000", lone(&full, 0, 0), Reboot, Some([10.0, 10.0, ANY])),
        ("Lone host at 20,000, SA takes 20 ms", lone(&large, 20, 20), Reboot, Some([15.0, 15.0, ANY])),
        ("Lone host at 20,000, SA takes 5 to 50 ms", lone(&large, 5, 50), Reboot, Some([15.0, 15.0, ANY])),
        ("Lone host at 20,000, SA takes 200 ms", lone(&large, 200, 200), Reboot, None),
        ("Lone host at 500, SA takes 20 ms", lone(&fleet(500)?, 20, 20), Reboot, Some([4.0, 4.0, ANY])),
        ("Lone host at 20,000, SA 80% busy", busy(&lone(&large, 0, 0), 0.8, millis(5)), Reboot, None),
        ("Mass boot of 200", small.clone(), MassBoot, Some([30.0, 120.0, 0.1])),
        ("Failover of 200", small, Failover, Some([21.0, 21.0, 0.1])),
        ("Mass boot of 2,000", medium.clone(), MassBoot, Some([34.0, 120.0, 0.25])),
        ("Failover of 2,000", medium, Failover, Some([39.0, 42.0, 0.25])),
        ("Mass boot of 2,000, on every 24th LID", sparse, MassBoot, Some([60.0, 120.0, 0.25])),
        ("Mass boot of 8,000", fleet(8_000)?, MassBoot, Some([60.0, 120.0, 0.25])),
        ("Mass boot of 20,000", large.clone(), MassBoot, Some([110.0, 140.0, 0.25])),
        ("Healthy boot of 20,000", large.clone(), HealthyBoot, Some([ANY, ANY, 0.25])),
        ("Failover of 20,000", large.clone(), Failover, Some([100.0, 120.0, 0.25])),
        ("Mass boot of 20,000, eight to a host", eight_ports, MassBoot, Some([110.0, 140.0, 0.25])),
        ("Mass boot of 20,000, queries four times as slow", slow_sm, MassBoot, Some([ANY, ANY, 0.5])),
        ("Mass boot of 20,000, SA takes 5 to 50 ms", far_sm, MassBoot, Some([ANY, ANY, 0.5])),
        ("Mass boot of 20,000, SA takes 200 ms", farther_sm, MassBoot, Some([ANY, ANY, 1.0])),
        ("Mass boot of 20,000, SM with 16 threads", many_threads, MassBoot, Some([110.0, 140.0, 0.25])),
        ("Mass boot of 20,000, SA 50% busy", busy(&large, 0.5, millis(10)), MassBoot, Some([ANY, ANY, 1.0])),
        ("Mass boot of 48,000", full.clone(), MassBoot, Some([571.0, 597.0, 0.25])),
        ("Failover of 48,000", full, Failover, Some([579.0, 594.0, 0.25])),
        ("Mass boot of 20,000, unpaced", unpaced, MassBoot, None),
    ];
    Ok(cases.map(|(name, fleet, upset, target)| Case { name, fleet, upset, target }).into())
}
