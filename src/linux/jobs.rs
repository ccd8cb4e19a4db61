//! Carrying out the engine's jobs.

use super::card::Card;
use super::fabric::ActivePort;
use super::registry::Registry;
use super::workers::Work;
use crate::engine::{Failure, Job, Outcome, Reply, Task};

/// A job, and where in the kernel's list to look for its device first.
pub struct Order {
    pub job: Job,
    pub likely_index: u32,
}

impl Work for Order {
    /// With the index at which the device was found.
    type Reply = (u32, Outcome);

    fn perform(&self, registry: &mut Registry) -> Result<Self::Reply, Failure> {
        let card = registry.open_near(&self.job.device, self.likely_index)?;
        Ok((card.device.index, perform(&self.job.task, &card)))
    }
}

fn perform(task: &Task, card: &Card<'_>) -> Outcome {
    match *task {
        Task::Write(ref text) => card.write(text).map(|()| Reply::Written),
        Task::Inspect => card.ports().map(Reply::Ports),
        Task::Ask { port, link, tolerance, diagnose } => ActivePort::open(card, port, link)?.ask(tolerance, diagnose),
        Task::Trap { port, link } => ActivePort::open(card, port, link)?.trap(),
    }
}
