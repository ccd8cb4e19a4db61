//! Reading this host's devices, and putting one question to each of their fabrics. Both end whatever those do.

use std::rc::Rc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::task::{JoinSet, spawn_local};

use crate::app::driver::queries::{Queries, UNPACED};
use crate::engine::QueryLimit;
use crate::linux::calls::device::DeviceHandle;
use crate::linux::calls::identify;
use crate::linux::calls::port::ActivePort;
use crate::linux::clock;
use crate::linux::events::watcher::{Change, DeviceWatcher};
use crate::linux::pool::Pool;
use crate::model::{Adapter, Fatal, Fault, Identity, LocalPort, PortNumber, PortState, SaError, Text};
use crate::output::errors::{Explain, NOT_ACTIVE};

/// For each call to a card.
pub const CARD_TIMEOUT: Duration = Duration::from_secs(5);

/// One look at a device.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceReading {
    pub identity: Identity,
    /// The kernel's copy of its node description.
    pub text: Result<Text, Fault>,
    /// `None` if it could not be identified.
    pub adapter: Option<Adapter>,
    /// Its InfiniBand ports, or why it could not be read.
    pub ports: Result<Vec<(PortNumber, PortState)>, Fault>,
}

/// Every device and its text, in the order of their names. This calls no card, and so gives no adapters and no ports.
pub fn list_devices(pool: &Pool) -> Result<Vec<DeviceReading>, Fatal> {
    let changes = DeviceWatcher::new(pool.root().clone()).scan().map_err(|fault| Fatal::failure(fault.explain()))?;
    let mut devices = Vec::new();
    for change in changes {
        if let Change::Seen(identity, text) = change {
            devices.push(DeviceReading { identity, text, adapter: None, ports: Ok(Vec::new()) });
        }
    }
    devices.sort_by(|a, b| a.identity.name.natural_order().cmp(&b.identity.name.natural_order()));
    Ok(devices)
}

/// Finds out what kind of device each is. It reads no port.
pub async fn identify_devices(pool: &Pool, devices: Vec<DeviceReading>) -> Vec<DeviceReading> {
    for_each(pool, devices, identify_device).await
}

/// The devices with their ports, but without SMI sub-devices, which are no cards of their own.
pub async fn read_devices(pool: &Pool, devices: Vec<DeviceReading>) -> Vec<DeviceReading> {
    let read = |pool: Pool, device| async move { read_ports(pool.clone(), identify_device(pool, device).await).await };
    let mut devices = for_each(pool, devices, read).await;
    devices.retain(|device| device.adapter.as_ref().is_none_or(|adapter| !adapter.properties.is_sub_device));
    devices
}

/// All at once, so that a sick card holds up no other.
async fn for_each<Read: Future<Output = DeviceReading> + 'static>(
    pool: &Pool,
    devices: Vec<DeviceReading>,
    read: impl Fn(Pool, DeviceReading) -> Read,
) -> Vec<DeviceReading> {
    let tasks: Vec<_> = devices.into_iter().map(|device| spawn_local(read(pool.clone(), device))).collect();
    let mut devices = Vec::new();
    for task in tasks {
        devices.extend(task.await.ok());
    }
    devices
}

async fn identify_device(pool: Pool, device: DeviceReading) -> DeviceReading {
    let identity = device.identity.clone();
    let identified = pool.run(CARD_TIMEOUT, move |worker| identify::properties(&DeviceHandle::new(worker, &identity)));
    match identified.await.and_then(|properties| properties) {
        Ok(properties) => {
            DeviceReading { adapter: Some(Adapter { identity: device.identity.clone(), properties }), ..device }
        }
        Err(fault) => DeviceReading { ports: Err(fault), ..device },
    }
}

async fn read_ports(pool: Pool, device: DeviceReading) -> DeviceReading {
    let has_ports = |adapter: &Adapter| !adapter.properties.is_ethernet() && !adapter.properties.is_sub_device;
    let Some(Adapter { identity, properties }) = device.adapter.clone().filter(has_ports) else { return device };
    let ports = pool.run(CARD_TIMEOUT, move |worker| DeviceHandle::new(worker, &identity).read_ports(&properties));
    DeviceReading { ports: ports.await.and_then(|ports| ports), ..device }
}

/// The device's ports whose link is up, each with why it leads to no SM if that is so.
pub fn linked_ports(device: &DeviceReading) -> Vec<(PortNumber, Result<LocalPort, String>)> {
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
pub async fn ask_all<Subject: 'static, Outcome: Serialize + DeserializeOwned + 'static>(
    pool: &Pool,
    ports: Vec<(LocalPort, Subject)>,
    timeout: Duration,
    ask: impl Fn(&mut Queries<'_>, &Subject) -> Result<Outcome, SaError> + 'static,
) -> Vec<Result<Outcome, SaError>> {
    let mut outcomes: Vec<Result<Outcome, SaError>> = ports.iter().map(|_| Err(Fault::WorkerKilled.into())).collect();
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
