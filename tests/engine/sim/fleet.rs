//! A whole fabric of hosts, after an event that has every port ask at once.

use std::ops::Range;
use std::time::Duration;

use nodedescd::config::Settings;
use nodedescd::engine::{Event, Mode, Pacing, SaRequest, Verdict};
use nodedescd::model::{Lid, Moment, SaError};

pub use super::sm::Others;
use super::{Cable, Happening, World};

const SECOND: Duration = Duration::from_secs(1);
const LONGEST_RUN: usize = 2 * 3600;

/// Every port asks as soon as it can.
pub const UNPACED: Pacing =
    Pacing { spread: Duration::ZERO, unprobed_lids: u32::MAX, round_trips: 0, ..Pacing::DAEMON };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Upset {
    /// The SM has read every factory name, all ports go Active together, and 30% of traps are lost.
    MassBoot,
    /// The same, with no trap lost.
    Reboot,
    /// All ports go Active together, and the SM has read the right names.
    HealthyBoot,
    /// A standby that knows only factory names takes over.
    Failover,
}

#[derive(Clone, Debug)]
pub struct Fleet {
    /// One for each card.
    pub lids: Vec<Lid>,
    pub cards_per_host: usize,
    pub query_cost: Duration,
    pub sm_threads: usize,
    pub latency: Range<Duration>,
    pub others: Option<Others>,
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
    /// The daemons' own, lost ones included.
    pub traps_per_port: f64,
    pub dropped_queries: u64,
    pub sm_work: Duration,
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
    /// Daemons on hosts of one port, with the lowest LIDs, and an SM with one thread and nothing else to do.
    pub fn new(ports: u32, query_cost: Duration) -> Fleet {
        Fleet {
            lids: (2..2 + ports).map(Lid).collect(),
            cards_per_host: 1,
            query_cost,
            sm_threads: 1,
            latency: Duration::ZERO..Duration::ZERO,
            others: None,
            pacing: Pacing::DAEMON,
            seed: 1,
        }
    }

    pub fn recover_from(&self, upset: Upset) -> Recovery {
        self.recover(self.just_after(upset), |world| world.run(SECOND))
    }

    pub fn just_after(&self, upset: Upset) -> World {
        let mut world = self.boot();
        match upset {
            Upset::MassBoot => world.fabrics[0].trap_loss = 0.3,
            Upset::Reboot => {}
            Upset::HealthyBoot => {
                world.fabrics[0].names = world.cards.iter().map(|card| (card.guid, card.firmware.clone())).collect();
            }
            Upset::Failover => {
                world = self.settled();
                set_polling(&mut world, true);
                world.run(SECOND * 60);
                world.fail_over(0);
            }
        }
        activate(&mut world);
        world
    }

    pub fn recover(&self, mut world: World, run_a_second: impl FnMut(&mut World)) -> Recovery {
        let sm = &mut world.fabrics[0];
        (sm.queries, sm.probes, sm.dropped_queries, sm.work_done) = (0, 0, 0, Duration::ZERO);
        world.cards.iter_mut().for_each(|card| card.ports[0].traps.clear());
        let samples = settle(&mut world, run_a_second);
        let (sm, ports) = (&world.fabrics[0], self.lids.len() as f64);
        Recovery {
            samples,
            queries_per_port: sm.queries as f64 / ports,
            probes_per_port: sm.probes as f64 / ports,
            traps_per_port: world.cards.iter().map(|card| card.ports[0].traps.len()).sum::<usize>() as f64 / ports,
            dropped_queries: sm.dropped_queries,
            sm_work: sm.work_done,
        }
    }

    /// Every name is right, and the slow poll is off.
    pub fn settled(&self) -> World {
        let mut world = self.just_after(Upset::HealthyBoot);
        settle(&mut world, |world| world.run(SECOND));
        set_polling(&mut world, false);
        world
    }

    /// The share of one SM core that a settled fleet takes over `span`.
    pub fn settled_load(&self, span: Duration) -> f64 {
        let mut world = self.settled();
        let before = world.fabrics[0].work_done;
        world.run(span);
        (world.fabrics[0].work_done - before).div_duration_f64(span)
    }

    /// The hosts start within 20 s of each other, and write their cards while the ports are in Init.
    fn boot(&self) -> World {
        let mut world = World::new(1, self.seed);
        let sm = &mut world.fabrics[0];
        (sm.query_cost, sm.latency, sm.others) = (self.query_cost, self.latency.clone(), self.others);
        sm.seed(self.seed);
        sm.set_threads(self.sm_threads);
        let mut hosts: Vec<&[Lid]> = self.lids.chunks(self.cards_per_host).collect();
        fastrand::Rng::with_seed(self.seed).shuffle(&mut hosts);
        for lids in &hosts {
            let host = world.add_host(&format!("node{}", lids[0].0), Settings::default(), Mode::Daemon);
            world.hosts[host].engine.set_daemon_pacing(self.pacing);
            for (number, &lid) in lids.iter().enumerate() {
                let card = world.add_card(host, &format!("mlx5_{number}"), &[Cable::Init(0)]);
                world.cards[card].ports[0].lid = lid;
                world.attach(card);
            }
            world.run(SECOND * 20 / hosts.len() as u32);
        }
        world.run(SECOND);
        world
    }
}

/// A request that awaits a real SA's reply.
pub struct Awaited(Box<Happening>);

#[allow(dead_code, reason = "for benches/sa")]
pub enum Sent {
    SaRequest(Lid, SaRequest, Awaited),
    Trap(Lid),
}

/// For putting a real SM in the model's place. The model must cost nothing, and then only counts and keeps the names.
#[allow(dead_code, reason = "for benches/sa")]
impl World {
    /// Runs what is due by `now`, until something is sent to the SM.
    pub fn next_sent(&mut self, now: Moment) -> Option<Sent> {
        while let Some(next) = self.agenda.first_entry().filter(|next| next.key().0 <= now) {
            self.now = next.key().0;
            let happening = next.remove();
            match &happening {
                Happening::SaReply { job, inquiry, .. } => {
                    let lid = self.cards[self.card_of(job)].ports[0].lid;
                    return Some(Sent::SaRequest(lid, inquiry.request(), Awaited(Box::new(happening))));
                }
                &Happening::SmReads { card, .. } => {
                    self.happen(happening);
                    return Some(Sent::Trap(self.cards[card].ports[0].lid));
                }
                _ => self.happen(happening),
            }
        }
        self.now = now;
        None
    }

    pub fn reply(&mut self, Awaited(happening): Awaited, result: Result<Duration, SaError>) {
        let Happening::SaReply { job, inquiry, fabric, .. } = *happening else {
            unreachable!("only these are awaited")
        };
        self.sa_replied(job, inquiry, fabric, result);
    }
}

fn settle(world: &mut World, mut run_a_second: impl FnMut(&mut World)) -> Vec<Sample> {
    let mut samples: Vec<Sample> = Vec::new();
    let mut stale: Vec<usize> = (0..world.cards.len()).collect();
    let mut unsure: Vec<usize> = (0..world.hosts.len()).collect();
    while !unsure.is_empty() && samples.len() < LONGEST_RUN {
        // By now every host has noticed. Polls never reach the SM, and take long to simulate.
        if samples.len() == 60 {
            set_polling(world, false);
        }
        world.fabrics[0].worst_delay = Duration::ZERO;
        run_a_second(world);
        let sm = &world.fabrics[0];
        stale.retain(|&card| sm.names[&world.cards[card].guid] != world.cards[card].text);
        let share_right = 1.0 - stale.len() as f64 / world.cards.len() as f64;
        samples.push(Sample { share_right, sa_delay: sm.worst_delay });
        while stale.is_empty() && unsure.last().is_some_and(|&host| has_heard(world, host)) {
            unsure.pop();
        }
    }
    samples
}

fn has_heard(world: &mut World, host: usize) -> bool {
    world.rows(host).iter().all(|row| row.verdict == Verdict::Right)
}

fn set_polling(world: &mut World, is_on: bool) {
    let default = Settings::default();
    let settings = Settings { poll_interval: default.poll_interval.filter(|_| is_on), ..default };
    (0..world.hosts.len()).for_each(|host| world.tell(host, Event::Settings(settings.clone())));
}

fn activate(world: &mut World) {
    (0..world.cards.len()).for_each(|card| world.plug(card, 0, Cable::Active(0)));
}
