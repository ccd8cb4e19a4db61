//! The engine on virtual time. These tests assert how much was sent as well as how things end.

mod boards;
mod cards;
mod evidence;
mod fabrics;
mod fleets;
mod hostnames;
mod manual;
mod names;
mod notices;
mod outages;
mod properties;
mod rivals;
mod sim;

use std::time::Duration;

use nodedescd::config::{Settings, Sources, Verify};
use nodedescd::engine::{Event, MAX_QUERIES, Memory, Mode, Pacing, Verdict};
use nodedescd::model::{Driver, Fault, Lid, Moment, PortError, SaError, Text, WriteError};
use nodedescd::output::log::Level;
use nodedescd::output::{self, advice};

use crate::sim::{Cable, Traps, World};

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
    world.add_host("node07", settings, mode);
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
    assert_eq!(verdicts(&mut world), [Verdict::Right]);
    world
}

fn settings(file: &str) -> Settings {
    Sources { file: file.to_owned(), ..Sources::default() }.settings().unwrap().0
}

fn verdicts(world: &mut World) -> Vec<Verdict> {
    world.rows(0).iter().map(|row| row.verdict).collect()
}

fn advice(world: &mut World) -> String {
    advice::advice(&world.rows(0)[0]).unwrap_or_default()
}

fn log(world: &World, level: Level) -> Vec<String> {
    let messages = world.hosts[0].log.iter().map(|entry| &entry.message);
    messages.filter(|message| output::log::level(message) == level).map(output::log::message).collect()
}

fn is_concluded(world: &World) -> bool {
    world.hosts[0].engine.is_concluded()
}

fn gaps(times: &[Moment]) -> Vec<Duration> {
    times.windows(2).map(|pair| pair[1].since(pair[0])).collect()
}
