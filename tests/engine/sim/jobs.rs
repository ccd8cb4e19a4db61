//! What comes of the engine's jobs. The product's own `Inquiry` decides what is sent to an SA.

use std::time::Duration;

use nodedescd::engine::{Inquiry, SaRequest};
use nodedescd::model::{
    Answer, Fault, Job, LocalPort, PortError, PortState, Reply, SA_TIMEOUT, SaError, SmpError, Write, WriteError,
};

use super::card::{io_error, use_up};
use super::{CALL_TIME, Cable, Happening, World};

impl World {
    pub(super) fn perform(&mut self, job: Job) {
        let index = self.card_of(&job);
        let card = &mut self.cards[index];
        let has_moved = |port: &LocalPort| {
            card.ports[port.number as usize - 1].state(&self.fabrics) != PortState::Active(port.attachment)
        };
        let reply = match &job {
            _ if !card.is_attached || card.identity != *job.device() => job.failed(Fault::Unsettled),
            Job::Ask(port, _) if has_moved(port) => Reply::Ask(port.number, Err(PortError::Moved.into())),
            Job::Trap(port, _) if has_moved(port) => Reply::Trap(port.number, Err(PortError::Moved.into())),
            Job::Identify(_) => Reply::Identify(card.identify()),
            Job::Write(_, write) => Reply::Write(self.write_for_engine(index, write)),
            Job::ReadPorts(adapter) => {
                card.port_reads += 1;
                let state = |&number: &u32| (number, card.ports[number as usize - 1].state(&self.fabrics));
                let states = adapter.properties.infiniband_ports.iter().map(state).collect();
                Reply::ReadPorts(if use_up(&mut card.failing_port_reads) {
                    Err(io_error("the port"))
                } else {
                    Ok(states)
                })
            }
            &Job::Ask(LocalPort { number, .. }, plan) => {
                let Cable::Active(fabric) = card.ports[number as usize - 1].cable else {
                    unreachable!("it has not moved")
                };
                return self.send_to_sa(job, Inquiry::for_own_record(plan), fabric);
            }
            Job::Trap(LocalPort { number, .. }, smi) => {
                let port = *number as usize - 1;
                card.ports[port].traps.push(self.now);
                if card.ports[port].has_qp0 || smi.is_some() {
                    self.send_trap(index, port);
                    Reply::Trap(*number, Ok(()))
                } else {
                    Reply::Trap(*number, Err(SmpError::NoQp0.into()))
                }
            }
        };
        self.finish(&job, reply);
    }

    fn write_for_engine(&mut self, index: usize, write: &Write) -> Result<(), WriteError> {
        for text in write.variant.iter().chain([&write.text]) {
            let card = &mut self.cards[index];
            card.writes.push(self.now);
            if use_up(&mut card.failing_writes) {
                return Err(WriteError::Failed("I/O error".to_owned()));
            }
            card.write_error.clone().map_or(Ok(()), Err)?;
            self.write(index, text.as_bytes());
        }
        Ok(())
    }

    fn send_to_sa(&mut self, job: Job, inquiry: Inquiry, fabric: usize) {
        let Job::Ask(LocalPort { number, .. }, _) = job else { unreachable!("only queries go to the SA") };
        let (now, card) = (self.now, self.card_of(&job));
        let (port, sm) = (&mut self.cards[card].ports[number as usize - 1], &mut self.fabrics[fabric]);
        let is_query = matches!(inquiry.request(), SaRequest::Query | SaRequest::LooserQuery);
        if is_query {
            port.queries.push(now);
        } else {
            port.probes += 1;
        }
        let ready = match sm.refusal.clone() {
            _ if is_query && use_up(&mut port.lose_queries) => Ok(None),
            _ if sm.is_rerouting && inquiry.request() != SaRequest::Probe => Ok(None),
            Some(SaError::Silent) => Ok(None),
            Some(SaError::Ignored) if is_query => Ok(None),
            Some(SaError::Ignored | SaError::NoRecord | SaError::VirtualPort) if !is_query => Ok(sm.probe(now)),
            Some(refusal) => Err(refusal),
            None if is_query => Ok(sm.query(now)),
            None => Ok(sm.probe(now)),
        };
        let (at, result) = match ready {
            Ok(Some(ready)) if ready <= now + SA_TIMEOUT => (ready, Ok(ready.since(now))),
            Ok(_) => (now + SA_TIMEOUT, Err(SaError::Silent)),
            Err(refusal) => (now + CALL_TIME, Err(refusal)),
        };
        self.plan(at, Happening::SaReply { job, inquiry, fabric, result });
    }

    pub(super) fn sa_replied(
        &mut self,
        job: Job,
        mut inquiry: Inquiry,
        fabric: usize,
        result: Result<Duration, SaError>,
    ) {
        let Job::Ask(port, _) = &job else { unreachable!("only queries go to the SA") };
        let Some(outcome) = inquiry.take(result) else { return self.send_to_sa(job, inquiry, fabric) };
        let record = self.fabrics[fabric].names[&port.adapter.properties.guid].clone();
        self.finish(&job, Reply::Ask(port.number, outcome.map(|round_trip| Answer { record, round_trip })));
    }
}
