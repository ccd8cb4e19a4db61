//! `status --verbose`: which cards these are, and why each link runs as fast as it does.

use std::collections::BTreeMap;
use std::iter::successors;
use std::time::Duration;

use tokio::task::spawn_local;

use super::progress::Progress;
use super::survey::{self, CARD_TIMEOUT, DeviceReading, linked_ports};
use crate::analysis::card::pcie::{Pcie, PcieEnd};
use crate::analysis::card::{Attributes, CardFacts, Model};
use crate::analysis::link::{Ends, LinkFacts};
use crate::engine::{Reason, Row, Verdict};
use crate::linux::calls::device::DeviceHandle;
use crate::linux::calls::firmware;
use crate::linux::calls::pcie::PciDevice;
use crate::linux::calls::sa::TOO_MANY_RECORDS;
use crate::linux::pool::{Pool, Worker};
use crate::model::{DeviceId, Driver, Fault, PortNumber, SaError};
use crate::output::errors::Explain;

/// For reading all the cards, and for asking all the SAs, which happen at the same time.
const TIMEOUT: Duration = Duration::from_secs(15);

/// With the kernel's `rate` of each port whose link is up.
type Reading = (Model, Option<Pcie>, BTreeMap<PortNumber, String>);

/// `rows` tell which SAs have just been found silent, and need not be waited for again.
pub async fn gather(pool: &Pool, devices: Vec<DeviceReading>, rows: &[Row]) -> Vec<CardFacts> {
    let read = |device: &DeviceReading| {
        let (pool, device) = (pool.clone(), device.clone());
        spawn_local(async move { pool.run(TIMEOUT, move |worker| read_card(worker, &device)).await })
    };
    let readings: Vec<_> = devices.iter().map(read).collect();
    let mut progress = Progress::new();
    let mut ends = progress.during("asking the SA about the links", read_ends(pool, &devices, rows)).await;
    let mut cards = Vec::new();
    for (device, reading) in devices.iter().zip(readings) {
        let reading = progress.during("reading the cards", reading).await.unwrap_or(Err(Fault::WorkerKilled));
        let error = device.ports.as_ref().err().or(reading.as_ref().err()).map(Fault::explain);
        let (model, pcie, rates) = reading.unwrap_or_default();
        let ends = ends.remove(&device.identity.id).unwrap_or_default();
        let link = |(number, ends)| LinkFacts::new(number, rates.get(&number).map_or("", String::as_str), ends);
        cards.push(CardFacts {
            device: device.identity.name.to_string_lossy().into_owned(),
            pci_address: device.identity.pci_address.clone(),
            model,
            pcie,
            links: ends.into_iter().map(link).collect(),
            error,
        });
    }
    cards
}

fn is_omni_path(device: &DeviceReading) -> bool {
    device.adapter.as_ref().is_some_and(|adapter| adapter.properties.driver == Driver::Hfi1)
}

fn read_card(worker: &Worker, device: &DeviceReading) -> Reading {
    let handle = DeviceHandle::new(worker, &device.identity);
    let read = |name: &str| handle.attribute(name).ok().filter(|value| !value.is_empty());
    let model = Model::new(Attributes {
        hca_type: read("hca_type"),
        board_id: read("board_id"),
        fw_ver: read("fw_ver"),
        pci_vendor: read("device/vendor"),
        pci_device: read("device/device"),
        // sysfs has the rest in memory, but devlink asks the firmware, which may be hung.
        versions: if device.ports.is_ok() { firmware::versions(&handle) } else { None },
    });
    // The kernel gives an Omni-Path link the name of the nearest InfiniBand speed.
    let ports = if is_omni_path(device) { Vec::new() } else { linked_ports(device) };
    let rate = |(number, _)| Some((number, handle.port_attribute(number, "rate").ok()?));
    (model, read_pcie(&handle), ports.into_iter().filter_map(rate).collect())
}

fn read_pcie(device: &DeviceHandle<'_>) -> Option<Pcie> {
    let end = |pci: PciDevice| PcieEnd::new(pci.address(), |name| pci.attribute(name));
    let function = PciDevice::of(device)?;
    let bridges = successors(function.bridge(), PciDevice::bridge).map(end);
    Pcie::new(end(function), bridges)
}

/// The PCIe path of each card in `rows` that has one, with the card's name.
pub async fn pcie_paths(pool: &Pool, rows: &[Row]) -> Vec<(String, Pcie)> {
    let is_card = |id| rows.iter().any(|row| row.id == id && row.verdict != Verdict::SubDevice);
    let devices = survey::list_devices(pool).unwrap_or_default().into_iter().map(|device| device.identity);
    let cards: Vec<_> = devices.filter(|identity| is_card(identity.id)).collect();
    let paths = pool.run(CARD_TIMEOUT, move |worker| {
        let path = |card| read_pcie(&DeviceHandle::new(worker, card));
        cards.iter().filter_map(|card| Some((card.name.to_string_lossy().into_owned(), path(card)?))).collect()
    });
    paths.await.unwrap_or_default()
}

async fn read_ends(
    pool: &Pool,
    devices: &[DeviceReading],
    rows: &[Row],
) -> BTreeMap<DeviceId, BTreeMap<PortNumber, Result<Ends, String>>> {
    let is_silent = |id, number| {
        rows.iter()
            .any(|row| (row.id, row.port) == (id, Some(number)) && row.reason == Some(Reason::Sa(SaError::Silent)))
    };
    let mut ends = BTreeMap::<DeviceId, BTreeMap<_, _>>::new();
    let mut to_ask = Vec::new();
    for device in devices {
        let id = device.identity.id;
        for (number, port) in linked_ports(device) {
            let error = match port {
                Err(error) => error,
                Ok(_) if is_omni_path(device) => "Omni-Path has speeds of its own; see opainfo".to_owned(),
                Ok(_) if is_silent(id, number) => SaError::Silent.explain(),
                Ok(port) => {
                    to_ask.push((port, ()));
                    continue;
                }
            };
            ends.entry(id).or_default().insert(number, Err(error));
        }
    }
    let places: Vec<_> = to_ask.iter().map(|(port, ())| (port.adapter.identity.id, port.number)).collect();
    let answers = survey::ask_all(pool, to_ask, TIMEOUT, |sa, ()| sa.ends()).await;
    for ((id, number), answer) in places.into_iter().zip(answers) {
        ends.entry(id).or_default().insert(number, answer.map_err(explain_link_error));
    }
    ends
}

fn explain_link_error(error: SaError) -> String {
    match error {
        TOO_MANY_RECORDS => "the SA has several links for this port, as for the planes of an XDR port".to_owned(),
        _ => error.explain(),
    }
}
