//! Carrying out the engine's jobs.

use super::fabric::ActivePort;
use super::registry::Registry;
use super::workers::Work;
use crate::engine::{Job, Outcome, Reply, Task};

impl Work for Job {
    type Reply = Reply;

    fn perform(&self, registry: &mut Registry) -> Outcome {
        let card = registry.open(&self.device)?;
        match self.task {
            Task::Write(ref text) => card.write(text).map(|()| Reply::Written),
            Task::Inspect => card.ports().map(Reply::Ports),
            Task::Ask { port, link, tolerance, diagnose } => {
                ActivePort::open(&card, port, link)?.ask(tolerance, diagnose)
            }
            Task::Trap { port, link } => ActivePort::open(&card, port, link)?.trap(),
        }
    }
}
