//! What all of an engine's devices share.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Mode;
use super::pacing::Pacing;
use crate::config::Settings;
use crate::ids::PortNumber;
use crate::text::Text;
use crate::time::Moment;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Info,
    Warning,
}

/// A line for the log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub level: Level,
    pub device: Option<Text>,
    pub port: Option<PortNumber>,
    pub message: String,
}

/// Counted since the engine started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Counters {
    /// Writes that a card accepted.
    pub writes: u64,
    /// Times that an SM was found stale and then brought to agree.
    pub repairs: u64,
    /// Times that another program replaced our name on a card.
    pub overwrites: u64,
}

pub(super) struct Context {
    pub mode: Mode,
    pub pacing: Pacing,
    pub settings: Settings,
    pub started: Moment,
    pub now: Moment,
    pub random: fastrand::Rng,
    pub counters: Counters,
    pub notes: Vec<Note>,
}

impl Context {
    pub fn note(&mut self, level: Level, device: Option<&Text>, port: Option<PortNumber>, message: String) {
        let device = device.cloned();
        self.notes.push(Note { level, device, port, message });
    }

    /// Between three and five quarters of `delay`.
    pub fn jitter(&mut self, delay: Duration) -> Duration {
        delay.mul_f64(0.75 + self.random.f64() / 2.0)
    }

    /// The next multiple of `interval`, so that all devices are polled in one wake-up.
    pub fn next_beat(&self, interval: Duration) -> Moment {
        let into_beat = self.now.since(self.started).as_nanos() % interval.as_nanos().max(1);
        self.now + interval.saturating_sub(Duration::from_nanos(into_beat as u64))
    }
}
