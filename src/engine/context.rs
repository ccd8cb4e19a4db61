//! What all of an engine's devices share.

use std::time::Duration;

use super::log::{LogEntry, LogMessage};
use super::pacing::Pacing;
use super::snapshot::Counters;
use crate::config::Settings;
use crate::model::{Moment, PortNumber, Text};

/// What an engine is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Duties {
    pub asks: bool,
    /// It writes cards and sends traps.
    pub mends: bool,
    /// It asks again about ports that were right.
    pub repeats: bool,
}

impl Duties {
    pub const DAEMON: Duties = Duties { asks: true, mends: true, repeats: true };
    pub const ONCE: Duties = Duties { repeats: false, ..Duties::DAEMON };
    pub const STATUS: Duties = Duties { mends: false, ..Duties::ONCE };
}

pub(super) struct Context {
    pub duties: Duties,
    pub pacing: Pacing,
    /// Somebody is waiting for a repair.
    pub is_hurried: bool,
    pub settings: Settings,
    /// The only devices whose ports matter. Empty is all.
    pub focus: Vec<Text>,
    pub started: Moment,
    /// When the latest device appeared.
    pub arrived_at: Moment,
    pub now: Moment,
    pub random: fastrand::Rng,
    pub counters: Counters,
    pub log: Vec<LogEntry>,
}

impl Context {
    pub fn pacing(&self) -> Pacing {
        if self.is_hurried { Pacing::MANUAL } else { self.pacing }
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
