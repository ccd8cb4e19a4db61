//! Staying inside OpenSM's noise filter (`osm_trap_rcv.c`).
//!
//! OpenSM acts on the first ten of a run of traps that are under 5 s apart, and ignores the rest
//! for as long as the run lasts. Firmware traps on a write, so writes count as well.

use std::time::Duration;

use crate::time::Moment;

/// OpenSM's 5 s, and a margin for its timer and for the fabric.
pub const TRAP_GAP: Duration = Duration::from_millis(5500);

/// One under OpenSM's ten: a write and a trap can be under way together.
const LONGEST_RUN: u32 = 9;

/// The current run of one device's writes and traps.
#[derive(Debug, Default)]
pub(super) struct Run {
    length: u32,
    last: Moment,
}

impl Run {
    pub fn allowed_at(&self) -> Moment {
        if self.length < LONGEST_RUN { Moment::default() } else { self.last + TRAP_GAP }
    }

    /// Counts a trap that left the card at some time between `started` and `now`.
    pub fn record(&mut self, started: Moment, now: Moment) {
        if started >= self.last + TRAP_GAP {
            self.length = 0;
        }
        self.length += 1;
        self.last = now;
    }
}
