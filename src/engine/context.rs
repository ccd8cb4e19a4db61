//! What all of an engine's devices share.

use std::time::Duration;

use super::log::{LogEntry, LogMessage};
use super::pacing::Pacing;
use super::snapshot::Counters;
use crate::config::Settings;
use crate::model::{Moment, PortNumber, Text};

/// What an engine is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// It keeps the names right for good, and takes turns with all other hosts.
    Daemon,
    /// It puts them right for somebody who waits, and writes each card again. The daemon does so too, on request.
    Once,
    /// It asks at once, and changes nothing.
    Status,
}

impl Mode {
    /// Whether it writes cards and sends traps.
    pub fn writes(self) -> bool {
        self != Mode::Status
    }
}

pub(super) struct Context {
    pub mode: Mode,
    pub daemon_pacing: Pacing,
    pub settings: Settings,
    /// The only devices whose ports matter, if not all do.
    pub focus: Option<Vec<Text>>,
    started: Moment,
    /// When a card that had not been identified was last written.
    pub new_card_written_at: Option<Moment>,
    pub now: Moment,
    pub random: fastrand::Rng,
    pub counters: Counters,
    pub log: Vec<LogEntry>,
}

impl Context {
    pub fn new(settings: Settings, mode: Mode, seed: u64, now: Moment) -> Context {
        Context {
            mode,
            daemon_pacing: Pacing::DAEMON,
            settings,
            focus: None,
            started: now,
            new_card_written_at: None,
            now,
            random: fastrand::Rng::with_seed(seed),
            counters: Counters::default(),
            log: Vec::new(),
        }
    }

    pub fn pacing(&self) -> Pacing {
        if self.mode == Mode::Daemon { self.daemon_pacing } else { Pacing::COMMAND }
    }

    pub fn log(&mut self, device: Option<&Text>, port: Option<PortNumber>, message: LogMessage) {
        self.log.push(LogEntry { device: device.cloned(), port, message });
    }

    /// Between three and five quarters of `delay`.
    pub fn jitter(&mut self, delay: Duration) -> Duration {
        delay.mul_f64(0.75 + self.random.f64() / 2.0)
    }

    /// The next multiple of `interval`, so that all devices are polled in one wake-up.
    pub fn next_beat(&self, now: Moment, interval: Duration) -> Moment {
        let into_beat = now.since(self.started).as_nanos() % interval.as_nanos().max(1);
        now + interval.saturating_sub(Duration::from_nanos(into_beat as u64))
    }
}
