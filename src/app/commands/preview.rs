//! `preview`: checks the settings and prints the names that they give. It needs no card, no root and no daemon.

use std::collections::BTreeSet;

use super::client::Service;
use super::{stdout, survey};
use crate::app::driver::hostname_reader::HostnameReader;
use crate::app::driver::settings_file;
use crate::config::{HostSource, Settings, Sources};
use crate::linux::pool::Pool;
use crate::linux::{clock, sysfs};
use crate::model::{DeviceId, Driver, Exit, Fatal, Guid, Identity, Moment, Properties, Text};
use crate::naming::{self, Candidate, Claimant, Hostname, NameWarning, Numbering, Rules};
use crate::output::preview::{self, EXAMPLE_HOST, Name, Origin, Preview};

const EXAMPLE_DEVICES: [&str; 2] = ["mlx5_0", "mlx5_1"];

#[derive(clap::Args)]
pub struct Options {
    /// Name these, as in mlx5_0,mlx5_1 [default: this host's, or two examples]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = device_name)]
    devices: Vec<String>,

    /// Only check that one image can boot many hosts with these settings
    #[arg(long, conflicts_with = "devices")]
    shared_image: bool,
}

/// The kernel's own limit.
fn device_name(text: &str) -> Result<String, &'static str> {
    match text.trim() {
        name if (1..=63).contains(&name.len()) && !name.contains(char::is_whitespace) => Ok(name.to_owned()),
        _ => Err("a device's name is one word of 1 to 63 bytes, as in mlx5_0"),
    }
}

/// The devices to name.
struct Cards {
    devices: Vec<(Identity, Option<Properties>)>,
    numbering: Numbering,
}

pub async fn run(pool: &Pool, own: Sources, options: &Options) -> Result<Exit, Fatal> {
    if options.shared_image {
        return check_shared_image(pool, &own);
    }
    let service = if own.path.is_some() { Service::Stopped } else { Service::find(pool.root()).await };
    let sources = match own.path {
        // The variable would hide the file's own format.
        Some(_) => Sources { variable: None, ..own },
        None => service.complete(pool, own).await?,
    };
    // As it is now, and not as the daemon read it.
    let sources = settings_file::read_at_start(pool.root(), &sources)?;
    let (settings, flaws) = sources.settings()?;
    let real_host = read_host(pool, &settings).await?;
    let host = real_host.clone().or(Hostname::real(EXAMPLE_HOST, &[]));
    let has_cards = options.devices.is_empty() && sysfs::list(pool.root()).is_ok_and(|devices| !devices.is_empty());
    let (origin, cards) = if has_cards {
        let numbering = service.memory(pool.root(), &sources).numbering;
        (Origin::ThisHost, own_cards(pool, &settings.rules, host.as_ref(), numbering).await?)
    } else if options.devices.is_empty() {
        (Origin::Examples, made_up_cards(&settings.rules, EXAMPLE_DEVICES))
    } else {
        (Origin::Given, made_up_cards(&settings.rules, options.devices.iter().map(String::as_str)))
    };
    let (names, warnings) = name(&cards, &settings.rules, host.as_ref());
    let preview = Preview {
        sources: &sources,
        rules: &settings.rules,
        names,
        origin,
        warnings,
        flaws,
        is_host_made_up: real_host.is_none(),
    };
    stdout::print(&preview.to_string())?;
    Ok(if preview.namesakes().is_some() { Exit::Wrong } else { Exit::Right })
}

/// An image may be built in a chroot, so this asks neither the daemon nor systemd.
fn check_shared_image(pool: &Pool, own: &Sources) -> Result<Exit, Fatal> {
    let sources = settings_file::read_at_start(pool.root(), own)?;
    let (settings, _) = sources.settings()?;
    let is_shareable =
        settings.host == HostSource::Kernel && settings.rules.formats().all(|format| format.needs_host());
    if is_shareable {
        return Ok(Exit::Right);
    }
    stdout::print(&preview::why_not_shareable(&sources, &settings))?;
    Ok(Exit::Wrong)
}

async fn read_host(pool: &Pool, settings: &Settings) -> Result<Option<Hostname>, Fatal> {
    let mut reader = HostnameReader::default();
    reader.start_if_due(pool, settings);
    pool.dispatch();
    loop {
        reader.ready().await;
        if let Some(host) = reader.take(settings, false) {
            return reader.error.map_or(Ok(host), |error| Err(Fatal::usage(error)));
        }
    }
}

async fn own_cards(
    pool: &Pool,
    rules: &Rules,
    host: Option<&Hostname>,
    mut numbering: Numbering,
) -> Result<Cards, Fatal> {
    let devices = survey::identify_devices(pool, survey::list_devices(pool)?).await;
    let claimants = devices.iter().map(|device| {
        let properties = device.adapter.as_ref().map(|adapter| &adapter.properties);
        Claimant::new(rules, &device.identity, properties, device.text.as_ref().ok())
    });
    numbering.update(claimants.collect(), &rules.numbered_formats(), host, clock::now());
    let devices = devices.into_iter().map(|device| (device.identity, device.adapter.map(|adapter| adapter.properties)));
    Ok(Cards { devices: devices.collect(), numbering })
}

/// Physical InfiniBand cards, numbered as at boot.
fn made_up_cards<'a>(rules: &Rules, names: impl IntoIterator<Item = &'a str>) -> Cards {
    let (mut seen, mut devices) = (BTreeSet::new(), Vec::new());
    for (name, index) in names.into_iter().filter(|name| seen.insert(*name)).zip(1u64..) {
        let pci_address = format!("{:04x}:{:02x}:00.0", index >> 8, index & 0xff);
        let identity = Identity {
            id: DeviceId(index),
            name: Text::new(name),
            parent: Text::new(&pci_address),
            shares_parent: false,
            pci_address: Some(pci_address),
        };
        let properties = Properties {
            guid: Guid(0x0002_c903_0000_0000 + index),
            driver: Driver::Other,
            is_virtual: false,
            is_sub_device: false,
            is_board_internal: false,
            index: None,
            infiniband_ports: vec![1],
            ethernet_ports: Vec::new(),
        };
        devices.push((identity, Some(properties)));
    }
    let mut numbering = Numbering::default();
    let claimants =
        devices.iter().map(|(identity, properties)| Claimant::new(rules, identity, properties.as_ref(), None));
    numbering.update(claimants.collect(), &rules.numbered_formats(), None, Moment::BOOT);
    Cards { devices, numbering }
}

fn name<'a>(cards: &'a Cards, rules: &Rules, host: Option<&Hostname>) -> (Vec<Name<'a>>, BTreeSet<NameWarning>) {
    let devices = cards.devices.iter().map(|(identity, properties)| Candidate {
        identity,
        properties: properties.as_ref(),
        number: cards.numbering.number_of(identity.id),
    });
    // An SMI sub-device has its card's name.
    let devices: Vec<_> = devices.filter(|device| !device.properties.is_some_and(|it| it.is_sub_device)).collect();
    let plan = naming::plan(rules, host, &devices);
    (devices.into_iter().zip(plan.wanted).map(|(device, wanted)| Name { device, wanted }).collect(), plan.warnings)
}
