//! A whole fabric of one-port hosts, after an event that leaves every name stale at once.

use std::time::Duration;

use nodedescd::config::Settings;
use nodedescd::engine::{Duties, Event, Pacing};

use super::{Cable, World};

const SECOND: Duration = Duration::from_secs(1);
const LONGEST_RUN: usize = 2 * 3600;

/// Every port asks as soon as it can.
pub const UNPACED: Pacing =
    Pacing { spread: Duration::ZERO, round_trips: 0, probe_limit: None, put_off: Duration::ZERO };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Upset {
    /// The SM has read every factory name, all ports go Active together, and 30% of traps are lost.
    MassBoot,
    /// A standby that knows only factory names takes over.
    Failover,
}

#[derive(Clone, Copy, Debug)]
pub struct Fleet {
    pub ports: usize,
    pub query_cost: Duration,
    pub pacing: Pacing,
    pub seed: u64,
}

/// One second's worth.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub share_right: f64,
    pub sa_delay: Duration,
}

#[derive(Debug)]
pub struct Recovery {
    /// From the upset until every host has heard its SA agree.
    pub samples: Vec<Sample>,
    pub queries_per_port: f64,
    pub probes_per_port: f64,
    pub dropped_queries: u64,
}

impl Recovery {
    pub fn time_to(&self, share_right: f64) -> Option<Duration> {
        self.samples
            .iter()
            .position(|sample| sample.share_right >= share_right)
            .map(|index| SECOND * (index as u32 + 1))
    }

    pub fn worst_delay(&self) -> Duration {
        self.samples.iter().map(|sample| sample.sa_delay).max().unwrap_or_default()
    }
}

impl Fleet {
    pub fn recover_from(self, upset: Upset) -> Recovery {
        let mut world = self.boot();
        match upset {
            Upset::MassBoot => world.fabrics[0].trap_loss = 0.3,
            Upset::Failover => {
                self.settle(&mut world);
                set_polling(&mut world, true);
                world.run(SECOND * 60);
                world.fail_over(0);
            }
        }
        activate(&mut world);
        let sm = &mut world.fabrics[0];
        (sm.queries, sm.probes, sm.dropped_queries) = (0, 0, 0);
        let samples = self.settle(&mut world);
        Recovery {
            samples,
            queries_per_port: world.fabrics[0].queries as f64 / self.ports as f64,
            probes_per_port: world.fabrics[0].probes as f64 / self.ports as f64,
            dropped_queries: world.fabrics[0].dropped_queries,
        }
    }

    /// The share of one SM core that a settled fleet takes over a day.
    pub fn settled_load(self) -> f64 {
        const DAY: Duration = Duration::from_secs(24 * 3600);
        let mut world = self.boot();
        self.settle(&mut world);
        set_polling(&mut world, false);
        let before = world.fabrics[0].work_done;
        world.run(DAY);
        (world.fabrics[0].work_done - before).div_duration_f64(DAY)
    }

    /// The hosts start within 20 s of each other, and write their cards while the ports are in Init.
    fn boot(self) -> World {
        let mut world = World::new(1, self.seed);
        world.fabrics[0].query_cost = self.query_cost;
        let mut order: Vec<usize> = (0..self.ports).collect();
        fastrand::Rng::with_seed(self.seed).shuffle(&mut order);
        for number in order {
            let host = world.add_host(&format!("node{number}"), Settings::default(), Duties::DAEMON, self.pacing);
            let card = world.add_card(host, "mlx5_0", &[Cable::Init(0)]);
            world.cards[card].ports[0].lid.0 = 2 + number as u32;
            world.attach(card);
            world.run(SECOND * 20 / self.ports as u32);
        }
        world.run(SECOND);
        world
    }

    fn settle(self, world: &mut World) -> Vec<Sample> {
        activate(world);
        let mut samples: Vec<Sample> = Vec::new();
        let mut stale: Vec<usize> = (0..self.ports).collect();
        let mut unsure = stale.clone();
        while !unsure.is_empty() && samples.len() < LONGEST_RUN {
            // By now every host has noticed. Polls never reach the SM, and take long to simulate.
            if samples.len() == 60 {
                set_polling(world, false);
            }
            world.fabrics[0].worst_delay = Duration::ZERO;
            world.run(SECOND);
            let sm = &world.fabrics[0];
            stale.retain(|&card| sm.names[&world.cards[card].guid] != world.cards[card].text);
            samples
                .push(Sample { share_right: 1.0 - stale.len() as f64 / self.ports as f64, sa_delay: sm.worst_delay });
            while stale.is_empty() && unsure.last().is_some_and(|&host| world.hosts[host].engine.is_concluded()) {
                unsure.pop();
            }
        }
        samples
    }
}

fn set_polling(world: &mut World, is_on: bool) {
    let default = Settings::default();
    let settings = Settings { poll_interval: default.poll_interval.filter(|_| is_on), ..default };
    (0..world.hosts.len()).for_each(|host| world.tell(host, Event::Settings(settings.clone())));
}

fn activate(world: &mut World) {
    (0..world.cards.len()).for_each(|card| world.plug(card, 0, Cable::Active(0)));
}
