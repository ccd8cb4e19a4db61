//! What `health` finds out for itself, where the daemon's record does not show that all is well.

use std::collections::BTreeMap;

use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::app::commands::client::Service;
use crate::app::commands::survey::{CARD_TIMEOUT, DeviceReading};
use crate::app::driver::hostname_reader;
use crate::app::driver::nameless::{Expectation, ExpectedText};
use crate::app::protocol::PATIENCE;
use crate::config::{Settings, Sources};
use crate::linux::calls::device::DeviceHandle;
use crate::linux::calls::identify;
use crate::linux::pool::Pool;
use crate::model::{DeviceId, Properties};
use crate::naming::{self, Candidate, Hostname, Wanted};

#[derive(Default)]
pub struct OwnLook {
    /// Of the devices that could be identified.
    pub properties: BTreeMap<DeviceId, Properties>,
    /// From the settings on disk, unless they are refused or the hostname cannot be read.
    pub expectation: Option<Expectation>,
}

impl OwnLook {
    pub async fn take(pool: &Pool, own: &Sources, devices: &[DeviceReading]) -> OwnLook {
        let (properties, inputs) = tokio::join!(identify_all(pool, devices), read_settings_and_host(pool, own));
        let expectation = inputs.map(|(settings, host)| expect(&settings, host, devices, &properties));
        OwnLook { properties, expectation }
    }
}

async fn identify_all(pool: &Pool, devices: &[DeviceReading]) -> BTreeMap<DeviceId, Properties> {
    let mut calls = JoinSet::new();
    for device in devices {
        let (pool, identity) = (pool.clone(), device.identity.clone());
        // One sick card can block RDMA netlink for all, and only a possible SMI sub-device needs it.
        let read = if identity.shares_parent { identify::properties } else { identify::properties_from_sysfs };
        calls.spawn_local(async move {
            let id = identity.id;
            let properties = pool.run(CARD_TIMEOUT, move |worker| read(&DeviceHandle::new(worker, &identity))).await;
            Some((id, properties.ok()?.ok()?))
        });
    }
    calls.join_all().await.into_iter().flatten().collect()
}

async fn read_settings_and_host(pool: &Pool, own: &Sources) -> Option<(Settings, Option<Hostname>)> {
    let sources = timeout(PATIENCE, Service::Stopped.complete(pool, own.clone())).await.ok()?.ok()?;
    let (settings, _) = sources.settings().ok()?;
    let (source, placeholders) = (settings.host.clone(), settings.placeholders.clone());
    let host = pool.run(PATIENCE, move |worker| hostname_reader::read(worker, &source, &placeholders)).await;
    Some((settings, host.ok()?.ok()?))
}

fn expect(
    settings: &Settings,
    host: Option<Hostname>,
    devices: &[DeviceReading],
    properties: &BTreeMap<DeviceId, Properties>,
) -> Expectation {
    // Which number a card has makes no difference to which machine its name tells.
    let candidates: Vec<Candidate<'_>> = devices
        .iter()
        .map(|DeviceReading { identity, .. }| Candidate {
            identity,
            properties: properties.get(&identity.id),
            number: None,
        })
        .collect();
    let plan = naming::plan(&settings.rules, host.as_ref(), &candidates);
    let mut expectation = Expectation::new(settings, host);
    // The hostname has just been read, and found real or not by more than its spelling.
    expectation.follows_kernel = false;
    for (device, wanted) in candidates.iter().zip(plan.wanted) {
        let expected = match wanted {
            _ if device.properties.is_some_and(|properties| properties.is_sub_device) => ExpectedText::LeftAlone,
            Wanted::Excluded => ExpectedText::LeftAlone,
            Wanted::Text(name) => ExpectedText::Name(name.to_text()),
            Wanted::AwaitingHost => ExpectedText::AwaitsHostname,
            _ => continue,
        };
        expectation.cards.insert(device.identity.id, expected);
    }
    expectation
}
