//! The engine on virtual time. These tests assert how much was sent as well as how things end.

mod cards;
mod fabrics;
mod fleets;
mod hostnames;
mod manual;
mod properties;
mod rivals;
mod sim;

use std::time::Duration;

use nodedescd::config::Settings;
use nodedescd::engine::{Level, Mode, Pacing};
use nodedescd::report::Verdict;
use nodedescd::time::Moment;

use crate::sim::{Cable, World};

const HOUR: Duration = Duration::from_secs(3600);
const NAME: &str = "node07 mlx5_0";

fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// node07, two fabrics, and no card yet.
fn host(settings: Settings, mode: Mode) -> World {
    let mut world = World::new(2, 7);
    world.add_host("node07", settings, mode, if mode == Mode::Daemon { Pacing::DAEMON } else { Pacing::MANUAL });
    world
}

/// A daemon, and mlx5_0 Active on fabric 0 with no driver yet.
fn one_card(settings: Settings) -> World {
    let mut world = host(settings, Mode::Daemon);
    world.add_card(0, "mlx5_0", &[Cable::Active(0)]);
    world
}

/// The same, long after the card was named.
fn settled(settings: Settings) -> World {
    let mut world = one_card(settings);
    world.attach(0);
    world.run(seconds(60));
    assert_eq!(verdicts(&world), [Verdict::Right]);
    world
}

fn verdicts(world: &World) -> Vec<Verdict> {
    world.hosts[0].engine.rows().iter().map(|row| row.verdict).collect()
}

fn advice(world: &World) -> String {
    world.hosts[0].engine.rows()[0].advice.clone().unwrap_or_default()
}

fn log(world: &World, level: Level) -> Vec<&str> {
    world.hosts[0].notes.iter().filter(|note| note.level == level).map(|note| note.message.as_str()).collect()
}

fn gaps(times: &[Moment]) -> Vec<Duration> {
    times.windows(2).map(|pair| pair[1].since(pair[0])).collect()
}
