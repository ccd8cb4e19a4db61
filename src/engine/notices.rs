//! Which notice a port sends next, and how soon it may.
//!
//! A notice is whatever makes the SM read the card again: our own trap, or a write for firmware's trap.

use std::time::Duration;

use super::writer::Rewrite;
use crate::model::{Driver, Moment, TRAP_GAP, backoff};

/// These come as quickly as OpenSM allows: the unluckiest port of a large, lossy fabric needs as many.
const QUICK_NOTICES: u32 = 7;
const GAP_GROWTH: f64 = 1.25;
const LONGEST_GAP: Duration = Duration::from_secs(3600);
/// Traps for each write of the same text: ours may be vanishing in a firewall, or firmware may have lost the text.
const TRAPS_PER_REWRITE: u32 = 4;

/// It lasts as long as its port, since the gap must hold across any change of state.
pub(super) struct Notices {
    driver: Driver,
    /// Remembered, since the kernel logs a warning for each trap that it refuses.
    can_trap: bool,
    /// Of the last trap, or the last write that stood in for one.
    last_at: Option<Moment>,
    /// These two are of the repair that is under way.
    traps: u32,
    rewrites: u32,
}

impl Notices {
    pub fn new(driver: Driver) -> Notices {
        Notices { driver, can_trap: true, last_at: None, traps: 0, rewrites: 0 }
    }

    pub fn can_trap(&self) -> bool {
        self.can_trap
    }

    pub fn set_can_trap(&mut self, can_trap: bool) {
        self.can_trap = can_trap;
    }

    pub fn traps_and_rewrites(&self) -> (u32, u32) {
        (self.traps, self.rewrites)
    }

    pub fn forget_back_off(&mut self) {
        (self.traps, self.rewrites) = (0, 0);
    }

    /// When the next trap may leave, or the write that stands in for it.
    pub fn allowed_at(&self) -> Moment {
        let gap =
            backoff(TRAP_GAP, GAP_GROWTH, self.traps.max(self.rewrites).saturating_sub(QUICK_NOTICES), LONGEST_GAP);
        self.last_at.map_or(Moment::AT_ONCE, |at| at + gap)
    }

    /// After the first trap; or after the fourth, where a write costs a sweep and firmware has no text to lose.
    pub fn is_rewrite_due(&self) -> bool {
        let first_after = if self.driver.keeps_name_in_firmware() { 1 } else { TRAPS_PER_REWRITE };
        self.traps >= self.rewrites.saturating_mul(TRAPS_PER_REWRITE).saturating_add(first_after)
    }

    /// Whether the last notice was the first of its kind, and so is likely to have worked.
    pub fn is_first_try(&self) -> bool {
        self.traps <= 1 && self.rewrites <= if self.can_trap { 1 } else { 2 }
    }

    pub fn trap_ended(&mut self, now: Moment) {
        self.last_at = Some(now);
    }

    pub fn count_trap(&mut self) {
        self.traps = self.traps.saturating_add(1);
    }

    /// Says how the card is to be written.
    pub fn count_rewrite(&mut self, now: Moment) -> Rewrite {
        if !self.can_trap {
            self.last_at = Some(now);
        }
        self.rewrites = self.rewrites.saturating_add(1);
        if self.rewrites > 1 && self.driver.keeps_name_in_firmware() {
            Rewrite::NoticeByVariant
        } else {
            Rewrite::Notice
        }
    }
}
