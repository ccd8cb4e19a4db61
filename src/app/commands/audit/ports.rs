//! Which of this host's ports an audit goes through, and what the others mean for it.

use std::collections::{HashMap, HashSet};

use crate::analysis::audit::{LeftOutCause, UnreadPorts};
use crate::analysis::records::Place;
use crate::app::commands::survey::{self, CARD_TIMEOUT, DeviceReading};
use crate::linux::calls::device::DeviceHandle;
use crate::linux::calls::hostname::kernel_hostname;
use crate::linux::pool::Pool;
use crate::model::{Adapter, DeviceId, Fatal, Guid, Identity, LocalPort, PortNumber, PortState, Text};
use crate::naming::{Choice, Rules};
use crate::output::audit::{LINK_LOST, refusals};
use crate::output::errors::Explain;

#[derive(Default)]
pub struct ThisHost {
    /// Empty if it cannot be read.
    pub name: Text,
    /// The ways into its fabrics.
    pub ports: Vec<LocalPort>,
    pub unread: UnreadPorts,
    pub adapters: HashSet<Guid>,
    pub excluded_adapters: Vec<Guid>,
    /// What its cards are called, which no node need be asked for.
    pub card_names: HashMap<Guid, Text>,
}

/// Only the ports of the `chosen` devices, unless that is empty.
pub async fn survey(
    pool: &Pool,
    chosen: &[String],
    rules: &Rules,
    is_read_only: impl Fn(DeviceId) -> bool,
) -> Result<ThisHost, Fatal> {
    let devices = survey::list_devices(pool)?;
    let is_called = |device: &DeviceReading, name: &String| device.identity.name.as_bytes() == name.as_bytes();
    if let Some(name) = chosen.iter().find(|name| !devices.iter().any(|device| is_called(device, name))) {
        return Err(Fatal::usage(refusals::no_such_device(name)));
    }
    let (devices, others) =
        devices.into_iter().partition(|device| chosen.is_empty() || chosen.iter().any(|name| is_called(device, name)));
    let name = pool.run(CARD_TIMEOUT, |worker| kernel_hostname(worker).unwrap_or_default());
    let (devices, others, name) =
        tokio::join!(survey::read_devices(pool, devices), survey::identify_devices(pool, others), name);
    let mut host = ThisHost { name: Text::new(name.unwrap_or_default()), ..ThisHost::default() };
    for device in devices.iter().chain(&others) {
        let Some(Adapter { properties, .. }) = &device.adapter else { continue };
        if properties.is_sub_device {
            continue;
        }
        host.adapters.insert(properties.guid);
        host.excluded_adapters.extend(is_excluded(device, rules).then_some(properties.guid));
        // What the kernel shows for the others is not what the fabric is told.
        if let (Ok(text), false) = (&device.text, properties.is_virtual || is_read_only(device.identity.id)) {
            host.card_names.insert(properties.guid, text.clone());
        }
    }
    for device in &devices {
        match left_out_cause(device, rules) {
            Some(cause) => host.leave_out(device, cause),
            None => host.add_ports(pool, device).await,
        }
    }
    Ok(host)
}

fn is_excluded(device: &DeviceReading, rules: &Rules) -> bool {
    rules.choose(&device.identity, device.adapter.as_ref().map(|adapter| &adapter.properties)) == Choice::Excluded
}

fn left_out_cause(device: &DeviceReading, rules: &Rules) -> Option<LeftOutCause> {
    if device.adapter.as_ref().is_some_and(|adapter| adapter.properties.is_board_internal) {
        Some(LeftOutCause::BoardSubnet)
    } else {
        is_excluded(device, rules).then_some(LeftOutCause::Excluded)
    }
}

impl ThisHost {
    fn leave_out(&mut self, device: &DeviceReading, cause: LeftOutCause) {
        for &(number, _) in device.ports.iter().flatten() {
            self.unread.leave_out(place_on(&device.identity, Some(number)), cause);
        }
    }

    async fn add_ports(&mut self, pool: &Pool, device: &DeviceReading) {
        let place = |number| place_on(&device.identity, number);
        if let Err(fault) = &device.ports {
            self.unread.cannot_audit(place(None), fault.explain());
        }
        for (number, port) in survey::linked_ports(device) {
            match port {
                Ok(port) => self.ports.push(port),
                Err(error) => self.unread.cannot_audit(place(Some(number)), error),
            }
        }
        let Some(adapter) = &device.adapter else { return };
        for &(number, _) in device.ports.iter().flatten().filter(|(_, state)| *state == PortState::Down) {
            let Adapter { identity, properties } = adapter.clone();
            let had_link = pool.run(CARD_TIMEOUT, move |worker| {
                has_had_link(&DeviceHandle::new(worker, &identity), number, properties.is_virtual)
            });
            match had_link.await {
                Ok(true) => self.unread.cannot_audit(place(Some(number)), LINK_LOST.to_owned()),
                Ok(false) => self.unread.leave_out(place(Some(number)), LeftOutCause::NeverLinked),
                Err(fault) => self.unread.cannot_audit(place(Some(number)), fault.explain()),
            }
        }
    }
}

/// A port that loses its link may keep its LIDs, and counts the loss until something resets that counter.
fn has_had_link(device: &DeviceHandle<'_>, port: PortNumber, is_virtual: bool) -> bool {
    const NO_LID: [&str; 2] = ["0x0", "0xffff"];
    let has_lid = |name| device.port_attribute(port, name).is_ok_and(|lid| !NO_LID.contains(&lid.as_str()));
    let has_lost_link = || {
        device
            .port_attribute(port, "counters/link_downed")
            .is_ok_and(|count| count.parse::<u64>().is_ok_and(|count| count > 0))
    };
    // The other two may be the physical port's.
    has_lid("lid") || !is_virtual && (has_lid("sm_lid") || has_lost_link())
}

pub fn place(port: &LocalPort) -> Place {
    place_on(&port.adapter.identity, Some(port.number))
}

fn place_on(device: &Identity, port: Option<PortNumber>) -> Place {
    Place { device: device.name.to_string_lossy().into_owned(), port }
}
