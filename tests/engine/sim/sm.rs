//! A subnet manager with OpenSM's single queue, its threads and their lock, its 10 s drop and its noisy-trap rule.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Duration;

use nodedescd::model::{Guid, Lid, Moment, SaError, Text};

const LONGEST_QUEUE: Duration = Duration::from_secs(10);
const NOISE_WINDOW: Duration = Duration::from_secs(5);
const NOISE_LIMIT: u32 = 10;

/// Other people's queries, which come at random and heed no queue.
#[derive(Clone, Copy, Debug)]
pub struct Others {
    /// Of the SM's time.
    pub share: f64,
    /// The work that comes at once, as when a job starts.
    pub burst: Duration,
}

pub struct Sm {
    pub lid: u32,
    pub names: HashMap<Guid, Text>,
    pub query_cost: Duration,
    pub probe_cost: Duration,
    pub trap_cost: Duration,
    /// Added to each answer, at random, with no work for the SM: a slow line, or an emulated host.
    pub latency: Range<Duration>,
    pub others: Option<Others>,
    /// What every query gets in place of a record.
    pub refusal: Option<SaError>,
    /// It holds the lock that every record needs, and so answers only ClassPortInfo.
    pub is_rerouting: bool,
    /// The share of traps that never arrive.
    pub trap_loss: f64,

    pub queries: u64,
    pub probes: u64,
    pub dropped_queries: u64,
    pub ignored_traps: u64,
    pub worst_delay: Duration,
    pub work_done: Duration,

    /// For each thread.
    busy_until: Vec<Moment>,
    next_burst: Option<Moment>,
    random: fastrand::Rng,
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
            latency: Duration::ZERO..Duration::ZERO,
            others: None,
            refusal: None,
            is_rerouting: false,
            trap_loss: 0.0,
            queries: 0,
            probes: 0,
            dropped_queries: 0,
            ignored_traps: 0,
            worst_delay: Duration::ZERO,
            work_done: Duration::ZERO,
            busy_until: vec![Moment::BOOT],
            next_burst: None,
            random: fastrand::Rng::with_seed(1),
            runs: HashMap::new(),
        }
    }

    pub fn seed(&mut self, seed: u64) {
        self.random.seed(seed);
    }

    /// OpenSM has one for each CPU.
    pub fn set_threads(&mut self, count: usize) {
        self.busy_until = vec![Moment::BOOT; count];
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
        self.serve_others(now);
        let delay = self.first_free().since(now);
        self.worst_delay = self.worst_delay.max(delay);
        if delay > LONGEST_QUEUE {
            self.dropped_queries += 1;
            return None;
        }
        let latency = self.latency.start + (self.latency.end - self.latency.start).mul_f64(self.random.f64());
        self.work_done += cost;
        Some(self.occupy(cost, now) + latency)
    }

    /// Queues what they have sent up to `now`. It does not count as work done for us.
    fn serve_others(&mut self, now: Moment) {
        let Some(Others { share, burst }) = self.others else { return };
        let mut at = self.next_burst.unwrap_or(Moment(now.0.saturating_sub(LONGEST_QUEUE)));
        while at <= now {
            self.occupy(burst, at);
            at = at + burst.mul_f64(-(1.0 - self.random.f64()).ln() / share);
        }
        self.next_burst = Some(at);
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
        self.serve_others(now);
        // Storing the name takes the lock that every query shares.
        let done = self.busy_until.iter().fold(now, |latest, &at| latest.max(at)) + self.trap_cost;
        self.busy_until.fill(done);
        self.work_done += self.trap_cost;
        Some(done)
    }

    fn first_free(&mut self) -> &mut Moment {
        self.busy_until.iter_mut().min().expect("it has a thread")
    }

    fn occupy(&mut self, cost: Duration, now: Moment) -> Moment {
        let thread = self.first_free();
        *thread = now.max(*thread) + cost;
        *thread
    }
}
