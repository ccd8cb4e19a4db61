//! Putting one question to each of several fabrics, and coming to an end whatever they do.

use std::rc::Rc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::task::JoinSet;

use super::queries::{Queries, UNPACED};
use crate::engine::{DevicePorts, QueryLimit};
use crate::linux::calls::port::ActivePort;
use crate::linux::clock;
use crate::linux::pool::Pool;
use crate::model::{Fault, LocalPort, PortNumber, PortState, SaError};
use crate::output::errors::{Explain, NOT_ACTIVE};

/// The device's ports whose link is up, each with why it leads to no SM if that is so.
pub fn linked_ports(device: &DevicePorts) -> Vec<(PortNumber, Result<LocalPort, String>)> {
    let (Some(adapter), Ok(ports)) = (&device.adapter, &device.ports) else { return Vec::new() };
    let linked = ports.iter().filter_map(|&(number, ref state)| {
        let port = match state {
            PortState::Down => return None,
            PortState::Init => Err(NOT_ACTIVE.to_owned()),
            PortState::Unreadable(fault) => Err(fault.explain()),
            &PortState::Active(attachment) => Ok(LocalPort { adapter: adapter.clone(), number, attachment }),
        };
        Some((number, port))
    });
    linked.collect()
}

/// What `ask` gives for each port and its subject, in their order. `timeout` is for each, from its own start.
pub async fn ask_all<Subject: 'static, Reply: Serialize + DeserializeOwned + 'static>(
    pool: &Pool,
    ports: Vec<(LocalPort, Subject)>,
    timeout: Duration,
    ask: impl Fn(&mut Queries<'_>, &Subject) -> Result<Reply, SaError> + 'static,
) -> Vec<Result<Reply, SaError>> {
    let mut outcomes: Vec<Result<Reply, SaError>> = ports.iter().map(|_| Err(Fault::WorkerKilled.into())).collect();
    let (ask, mut limit, mut running) = (Rc::new(ask), QueryLimit::default(), JoinSet::new());
    let mut waiting = ports.into_iter().enumerate().peekable();
    loop {
        let now = clock::now();
        while let Some((index, (port, subject))) = waiting.next_if(|_| limit.admits_at() <= now) {
            let (plan, pool, ask) = (limit.admit(index, UNPACED, now), pool.clone(), ask.clone());
            running.spawn_local(async move {
                let reply = pool.run(timeout, move |worker| {
                    ask(&mut Queries::open(&ActivePort::open(worker, &port)?, plan)?, &subject)
                });
                (index, reply.await.unwrap_or_else(|fault| Err(fault.into())))
            });
        }
        let admit_at = waiting.peek().map(|_| limit.admits_at());
        tokio::select! {
            finished = running.join_next() => match finished {
                Some(Ok((index, outcome))) => {
                    tracing::debug!("a query gave {:?}", outcome.as_ref().map(drop));
                    limit.finish(&index, clock::now());
                    outcomes[index] = outcome;
                }
                Some(Err(_)) => {}
                None => return outcomes,
            },
            () = clock::sleep_until(admit_at) => {}
        }
    }
}
