//! Warning once of each flaw in the names. Finding those costs more than planning the names, and no write waits for it.

use std::collections::BTreeSet;
use std::time::Duration;

use super::context::Context;
use super::note::News;
use crate::model::Moment;
use crate::naming::{self, Wanted, Warning};

/// Devices that come in a burst are reviewed together.
const DELAY: Duration = Duration::from_millis(200);

#[derive(Default)]
pub(super) struct NameReview {
    pub due_at: Option<Moment>,
    is_shortened: bool,
    pub warnings: BTreeSet<Warning>,
}

impl NameReview {
    pub fn schedule(&mut self, is_shortened: bool, now: Moment) {
        (self.due_at, self.is_shortened) = (Some(now + DELAY), is_shortened);
    }

    pub fn run<'a>(&mut self, wanted: impl Iterator<Item = &'a Wanted>, context: &mut Context) {
        self.due_at = None;
        for warning in naming::warnings(wanted, self.is_shortened) {
            if self.warnings.insert(warning) {
                context.note(None, None, News::NameWarning(warning));
            }
        }
    }
}
