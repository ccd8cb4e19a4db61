//! `health`: whether the fabric can tell which machine this is.
//!
//! It reads the cards' texts itself, which calls no firmware. The daemon's answer, or the lack of one, adds only warnings.

mod own_look;

use std::time::Duration;

use own_look::OwnLook;
use tokio::time::sleep;

use super::client::Service;
use super::stdout;
use super::survey::{self, DeviceReading};
use crate::app::driver::nameless::{self, Card, Expectation, ExpectedText, Kind, NamelessRecord, Standing};
use crate::config::Sources;
use crate::linux::clock;
use crate::linux::pool::Pool;
use crate::model::{DeviceId, Exit, Fatal, Fault, Text};
use crate::naming::Hostname;
use crate::output::health::{Finding, Health};
use crate::output::prometheus::why_unverifiable;

/// With no grace, a daemon that has just been started or reloaded still gets this long to write the names.
const DAEMON_START: Duration = Duration::from_secs(2);
const LOOK_AGAIN: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
pub struct Options {
    /// How long a card may fail to identify this host; 0 fails for any warning too
    #[arg(long, value_name = "SECONDS", default_value_t = 900)]
    grace: u32,
}

pub async fn run(pool: &Pool, own: Sources, options: &Options) -> Result<Exit, Fatal> {
    if own.format.is_some() || own.host.is_some() {
        return Err(Fatal::usage("health judges the service as it runs, so it takes no --format and no --host"));
    }
    let (grace, deadline) = (Duration::from_secs(options.grace.into()), clock::now() + DAEMON_START);
    let mut health = examine(pool, &own).await;
    while grace.is_zero() && health.exit(grace) == Exit::Wrong && clock::now() < deadline {
        sleep(LOOK_AGAIN).await;
        health = examine(pool, &own).await;
    }
    // The exit code drains the node, and a full disk is no cause for that.
    stdout::print(&health.line(grace)).ok();
    Ok(health.exit(grace))
}

async fn examine(pool: &Pool, own: &Sources) -> Health {
    let mut health = Health::default();
    let Ok(devices) = survey::list_devices(pool) else {
        health.add(Finding::NoListing, None);
        return health;
    };
    // Nothing starts the daemon on such a host, and it has no name to get wrong.
    if devices.is_empty() {
        return health;
    }
    let mut judge = Judge {
        record: NamelessRecord::load(pool.root()),
        kernel: nameless::kernel_hostname(pool.root()),
        own_look: OwnLook::default(),
    };
    let own_look = async {
        let needs_look = devices.iter().any(|device| judge.is_in_doubt(device));
        if needs_look { OwnLook::take(pool, own, &devices).await } else { OwnLook::default() }
    };
    let (service, own_look) = tokio::join!(examine_service(pool, own, &mut health), own_look);
    judge.own_look = own_look;
    judge.record.keep_only(devices.iter().map(|device| device.identity.id));
    for device in &devices {
        match &device.text {
            Ok(text) => judge.examine_card(device, text, &mut health),
            Err(Fault::Unsettled) => {}
            Err(_) => health.add(Finding::Unreadable, Some(&device.identity.name)),
        }
    }
    // A daemon that answers keeps the record better than we can.
    if service.state().is_none() {
        judge.record.save(pool.root());
    }
    health
}

async fn examine_service(pool: &Pool, own: &Sources, health: &mut Health) -> Service {
    let service = Service::find(pool.root()).await;
    match &service {
        Service::Running(state) => {
            for row in state.snapshot.rows.iter().filter(|row| why_unverifiable(row).is_some()) {
                health.add(Finding::Unverifiable, Some(&row.device));
            }
        }
        Service::Hung => health.add(Finding::DaemonHung, None),
        Service::OtherRelease => health.add(Finding::DaemonOfOtherRelease, None),
        Service::Stopped => health.add(Finding::DaemonStopped, None),
    }
    if service.state().is_some_and(|state| state.has_refused_reload) {
        health.add(Finding::ReloadRefused, None);
    } else if service.are_settings_refused(pool, own).await {
        health.add(Finding::SettingsRefused, None);
    }
    service
}

struct Judge {
    record: NamelessRecord,
    kernel: Option<Hostname>,
    own_look: OwnLook,
}

impl Judge {
    /// By what the last daemon wanted, if it has seen the card.
    fn recorded_standing(&self, id: DeviceId, text: &Text) -> Option<Standing> {
        let expectation = self.record.expectation.as_ref().filter(|expectation| expectation.cards.contains_key(&id))?;
        Some(expectation.judge(id, text, self.kernel.as_ref()))
    }

    fn is_in_doubt(&self, device: &DeviceReading) -> bool {
        let Ok(text) = &device.text else { return false };
        let has_no_name_to_get = self.record.cards.get(&device.identity.id).is_some_and(has_no_name_to_get);
        !has_no_name_to_get
            && self.recorded_standing(device.identity.id, text).is_none_or(|standing| standing > Standing::Right)
    }

    /// A card is nameless only if neither the daemon's settings nor those on disk account for its text.
    fn standing(&self, id: DeviceId, text: &Text) -> Standing {
        let judge = |expectation: &Expectation| expectation.judge(id, text, self.kernel.as_ref());
        match (self.recorded_standing(id, text), &self.own_look.expectation) {
            (None | Some(Standing::Nameless), Some(own)) => judge(own),
            (Some(recorded), _) => recorded,
            (None, None) => judge(&Expectation::default()),
        }
    }

    fn examine_card(&mut self, device: &DeviceReading, text: &Text, health: &mut Health) {
        let (id, name, now) = (device.identity.id, &device.identity.name, clock::now());
        let standing = self.standing(id, text);
        let expectation = self.own_look.expectation.as_ref().or(self.record.expectation.as_ref());
        if standing > Standing::Right
            && expectation.and_then(|all| all.cards.get(&id)) == Some(&ExpectedText::AwaitsHostname)
        {
            health.add(Finding::NoHostname, None);
        }
        let card = self.record.cards.entry(id).or_default();
        card.kind = card.kind.or(self.own_look.properties.get(&id).map(Kind::of));
        card.observe(text, standing, now);
        let spell = card.spell.filter(|spell| standing == Standing::Nameless || spell.is_fight(now));
        match (spell, excuse(card)) {
            _ if has_no_name_to_get(card) => {}
            // A spell that begins with this look began at some time before it.
            (Some(spell), None) => health.add_nameless(name, (spell.since < now).then(|| now.since(spell.since))),
            (Some(_), Some(why)) => health.add(Finding::Excused(why), Some(name)),
            (None, _) if standing == Standing::OtherName => health.add(Finding::OtherName, Some(name)),
            (None, _) => {}
        }
    }
}

/// Many Ethernet devices and virtual functions take no name at all, and nothing is amiss with them.
fn has_no_name_to_get(card: &Card) -> bool {
    card.takes_no_name() && card.kind.is_some_and(|kind| kind != Kind::Physical)
}

/// Why the card's having no name drains no node.
fn excuse(card: &Card) -> Option<&'static str> {
    match card.kind {
        Some(Kind::Physical) => card.takes_no_name().then_some("refuses every name"),
        Some(Kind::Ethernet) => Some("Ethernet"),
        Some(Kind::Virtual) => Some("virtual function"),
        Some(Kind::BoardInternal) => Some("internal port"),
        None => Some("not identified"),
    }
}
