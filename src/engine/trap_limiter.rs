//! Staying inside OpenSM's noise filter (`osm_trap_rcv.c`).
//!
//! OpenSM acts on the first ten of a run of traps that are under 5 s apart, and ignores the rest
//! for as long as the run lasts. Three things keep us clear of that. A port's own traps stay
//! [`TRAP_GAP`] apart (`notices.rs`), even across processes (`linux::calls::trap_gap`). And since
//! firmware traps on a write, this limits the run of a device's writes and traps together.

use crate::model::{Moment, TRAP_GAP};

/// One under OpenSM's ten: a write and a trap can be under way together.
const LONGEST_RUN: u32 = 9;

#[derive(Debug)]
pub(super) struct TrapLimiter {
    run: u32,
    /// Unless another trap leaves before then.
    run_ends_at: Moment,
}

impl TrapLimiter {
    pub fn new() -> TrapLimiter {
        TrapLimiter { run: 0, run_ends_at: Moment::AT_ONCE }
    }

    /// When so many more traps may leave the card.
    pub fn allows_at(&self, traps: u32) -> Moment {
        if self.run + traps <= LONGEST_RUN { Moment::AT_ONCE } else { self.run_ends_at }
    }

    /// Counts traps that left the card at some time between `started` and `now`.
    pub fn record(&mut self, traps: u32, started: Moment, now: Moment) {
        if started >= self.run_ends_at {
            self.run = 0;
        }
        self.run += traps;
        self.run_ends_at = now + TRAP_GAP;
    }
}
