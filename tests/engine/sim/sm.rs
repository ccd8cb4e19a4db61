//! A subnet manager with OpenSM's single queue, its 10 s drop and its noisy-trap rule.

use std::collections::HashMap;
use std::time::Duration;

use nodedescd::model::{Guid, Lid, Moment, SaError, Text};

const LONGEST_QUEUE: Duration = Duration::from_secs(10);
const NOISE_WINDOW: Duration = Duration::from_secs(5);
const NOISE_LIMIT: u32 = 10;

pub struct Sm {
    pub lid: u32,
    pub names: HashMap<Guid, Text>,
    pub query_cost: Duration,
    pub probe_cost: Duration,
    pub trap_cost: Duration,
    /// What every query gets in place of a record.
    pub refusal: Option<SaError>,
    /// The share of traps that never arrive.
    pub trap_loss: f64,

    pub queries: u64,
    pub probes: u64,
    pub dropped_queries: u64,
    pub ignored_traps: u64,
    pub worst_delay: Duration,
    pub work_done: Duration,

    busy_until: Moment,
    runs: HashMap<Lid, (u32, Moment)>,
}

impl Sm {
    pub fn new() -> Sm {
        // Rounded up from those of a fabric of 2,000 nodes. Only the first grows with the fabric.
        let [query_cost, probe_cost, trap_cost] = [350, 80, 330].map(Duration::from_micros);
        Sm {
            lid: 1,
            names: HashMap::new(),
            query_cost,
            probe_cost,
            trap_cost,
            refusal: None,
            trap_loss: 0.0,
            queries: 0,
            probes: 0,
            dropped_queries: 0,
            ignored_traps: 0,
            worst_delay: Duration::ZERO,
            work_done: Duration::ZERO,
            busy_until: Moment::BOOT,
            runs: HashMap::new(),
        }
    }

    pub fn query(&mut self, now: Moment) -> Option<Moment> {
        self.queries += 1;
        self.answer(self.query_cost, now)
    }

    pub fn probe(&mut self, now: Moment) -> Option<Moment> {
        self.probes += 1;
        self.answer(self.probe_cost, now)
    }

    /// When the answer is ready. The work is done even if the asker has given up by then.
    fn answer(&mut self, cost: Duration, now: Moment) -> Option<Moment> {
        let delay = self.busy_until.since(now);
        self.worst_delay = self.worst_delay.max(delay);
        if delay > LONGEST_QUEUE {
            self.dropped_queries += 1;
            return None;
        }
        Some(self.work(cost, now))
    }

    /// When the SM reads the name again, if it does.
    pub fn trap(&mut self, from: Lid, now: Moment) -> Option<Moment> {
        let (length, last) = self.runs.entry(from).or_insert((0, Moment::BOOT));
        *length = if now.since(*last) > NOISE_WINDOW { 1 } else { *length + 1 };
        *last = now;
        if *length > NOISE_LIMIT {
            self.ignored_traps += 1;
            return None;
        }
        Some(self.work(self.trap_cost, now))
    }

    fn work(&mut self, cost: Duration, now: Moment) -> Moment {
        self.work_done += cost;
        self.busy_until = self.busy_until.max(now) + cost;
        self.busy_until
    }
}
