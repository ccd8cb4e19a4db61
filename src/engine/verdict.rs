//! Judging each port. This alone decides what is `right`.

use std::time::Duration;

use super::context::Context;
use super::device::Device;
use super::failing::{Failing, PERSISTENT};
use super::port::{LinkState, Port};
use super::read_failures::DevicePart;
use super::repair::{Belief, Repair};
use super::schedule;
use super::snapshot::{Actions, Reason, Row, Verdict};
use super::writer::Rewrite;
use crate::model::{Fault, Moment, PortNumber, SA_TIMEOUT, SaError};
use crate::naming::Wanted;

/// A call to firmware that takes this long is worth a mention.
const SLOW_CALL: Duration = Duration::from_secs(1);
/// An exchange that outlasts all its timeouts is stuck on its card.
const LONGEST_EXCHANGE: Duration = SA_TIMEOUT.saturating_mul(4);

type Judgement = (Verdict, Option<Reason>);

/// A row for each port; or one for a device that has no InfiniBand port, or whose ports are not known.
pub(super) fn rows(device: &Device, context: &Context, now: Moment) -> Vec<Row> {
    let properties = device.properties.as_ref();
    let (infiniband, ethernet) =
        properties.map_or((&[][..], &[][..]), |properties| (&properties.infiniband_ports, &properties.ethernet_ports));
    let row = |number, judgement| row(device, number, judgement, context);
    let of_card = judge_card(device, context, now);
    let is_left_alone = matches!(of_card, Some((Verdict::Excluded | Verdict::SubDevice, _)));
    if device.is_ethernet() && !is_left_alone {
        let number = if let [only] = ethernet { Some(*only) } else { None };
        return vec![row(number, of_card.unwrap_or((Verdict::Ethernet, None)))];
    }
    let is_never_read = device.is_read_only() || device.is_board_internal();
    if is_left_alone || device.ports().is_empty() && !is_never_read || infiniband.is_empty() {
        let unknown = || {
            unverified(blindness(device, context, now).unwrap_or_else(|| slow_call(device, now, Reason::NotReadYet)))
        };
        return vec![row(None, of_card.unwrap_or_else(unknown))];
    }
    let of_port = |number: &PortNumber| match device.ports().iter().find(|port| port.number() == *number) {
        Some(port) => judge_port(device, port, context, now),
        None => (Verdict::Ethernet, None),
    };
    let numbers = infiniband.iter().chain(ethernet);
    numbers.map(|number| row(Some(*number), of_card.clone().unwrap_or_else(|| of_port(number)))).collect()
}

fn row(device: &Device, number: Option<PortNumber>, (verdict, reason): Judgement, context: &Context) -> Row {
    let port = device.ports().iter().find(|port| Some(port.number()) == number);
    let repair = port.and_then(Port::repair);
    let (renames, rewrites) = device.renames_and_rewrites();
    let (traps, repairs) = port.map_or((0, 0), Port::traps_and_repairs);
    let (sm, asked_at) = match repair.map(Repair::belief) {
        Some(Belief::Agrees { at }) if verdict != Verdict::Unverified => (Some(device.writer.text.clone()), Some(*at)),
        Some(Belief::Stale { holds, at }) if verdict != Verdict::Unverified => (Some(holds.clone()), Some(*at)),
        Some(Belief::Unanswered { at, .. }) => (None, Some(*at)),
        _ => (None, None),
    };
    Row {
        id: device.identity.id,
        device: device.identity.name.clone(),
        port: number,
        guid: device.properties.as_ref().map(|properties| properties.guid),
        attachment: repair.map(Repair::attachment),
        wanted: match &device.writer.wanted {
            Wanted::Text(text) if !matches!(verdict, Verdict::ReadOnly | Verdict::SubDevice) => Some(text.to_text()),
            _ => None,
        },
        card: device.text().cloned(),
        sm,
        verdict,
        reason,
        asked_at,
        is_pending: !is_card_concluded(device, context)
            || port.is_some_and(|port| !is_port_concluded(device, port, context)),
        actions: Actions { renames, rewrites, traps, repairs },
    }
}

/// Whether more time would tell a command nothing new about the device.
pub(super) fn is_concluded(device: &Device, context: &Context) -> bool {
    is_card_concluded(device, context) && device.ports().iter().all(|port| is_port_concluded(device, port, context))
}

fn is_card_concluded(device: &Device, context: &Context) -> bool {
    // Nothing rests on the name of a board's own port, so nobody waits for one that gives trouble.
    let gives_trouble = device.writer.failing.is_some() || device.writer.is_contested() || device.text().is_none();
    let is_given_up = device.is_read_only() || device.is_board_internal() && gives_trouble;
    let waits_for_success = context.mode.writes() && device.is_managed() && !is_given_up;
    let needs_ports = device.needs_verifying(context);
    let port_failure = device.read_failures().of(DevicePart::Ports).filter(|_| needs_ports);
    if let Some(failing) = card_failure(device).or(port_failure) {
        return !waits_for_success && failing.count >= PERSISTENT;
    }
    if device.properties.is_none() || needs_ports && device.ports().is_empty() {
        return false;
    }
    let is_idle =
        device.busy_since().is_none() && !device.awaits_restore() && schedule::next_write(device, context).is_none();
    !waits_for_success || is_idle && device.writer.is_right(context)
}

fn is_port_concluded(device: &Device, port: &Port, context: &Context) -> bool {
    match port.state() {
        _ if !device.needs_verifying(context) || device.text().is_none() => true,
        LinkState::Down => true,
        LinkState::Init | LinkState::Unreadable(_) => !context.mode.writes(),
        LinkState::Active(_) => port.is_resting(),
    }
}

fn card_failure(device: &Device) -> Option<&Failing<Fault>> {
    device.read_failures().of(DevicePart::Properties).or(device.read_failures().of(DevicePart::Text))
}

fn unverified(reason: Reason) -> Judgement {
    (Verdict::Unverified, Some(reason))
}

fn slow_call(device: &Device, now: Moment, otherwise: Reason) -> Reason {
    match device.busy_since() {
        Some(since) if now.since(since) >= SLOW_CALL => Reason::FirmwareHung,
        _ => otherwise,
    }
}

/// `None` if the card is as it should be, which leaves the verdict to each port.
fn judge_card(device: &Device, context: &Context, now: Moment) -> Option<Judgement> {
    let writer = &device.writer;
    if writer.wanted == Wanted::Excluded {
        return Some((Verdict::Excluded, None));
    }
    if device.is_sub_device() {
        return Some((Verdict::SubDevice, None));
    }
    if device.is_board_internal() {
        return Some((Verdict::Internal, Some(Reason::BoardInternal)));
    }
    if device.is_read_only() {
        return Some((Verdict::ReadOnly, None));
    }
    let fault = card_failure(device).map(|failing| Reason::Unreadable(failing.error.clone()));
    if device.text().is_none() || device.may_be_sub_device() {
        return Some(unverified(fault.unwrap_or(Reason::NotReadYet)));
    }
    let reason = match (&writer.wanted, &writer.failing) {
        _ if writer.is_right(context) => return fault.map(unverified),
        (Wanted::AwaitingHost, _) => return Some((Verdict::NoHostname, Some(Reason::NoHostname))),
        (Wanted::AwaitingProperties, _) => return Some(unverified(fault.unwrap_or(Reason::NotReadYet))),
        _ if !context.mode.writes() => Reason::NotMended,
        _ if writer.is_contested() => Reason::Contested,
        (_, Some(failing)) => Reason::WriteFailed(failing.error.clone()),
        (_, None) => Reason::WritePending,
    };
    let reason = if context.mode.writes() { slow_call(device, now, reason) } else { reason };
    Some((Verdict::WrongCard, Some(reason)))
}

/// Why the ports' last reading cannot be trusted, if that is so.
fn blindness(device: &Device, context: &Context, now: Moment) -> Option<Reason> {
    if device.overdue_at(context).is_some_and(|at| at <= now) {
        return Some(if device.busy_since().is_some() { Reason::FirmwareHung } else { Reason::NotReadYet });
    }
    device.read_failures().of(DevicePart::Ports).map(|failing| Reason::Unreadable(failing.error.clone()))
}

fn judge_port(device: &Device, port: &Port, context: &Context, now: Moment) -> Judgement {
    if let Some(reason) = blindness(device, context, now) {
        return unverified(reason);
    }
    if port.exchange().is_some_and(|exchange| now.since(exchange.since) > LONGEST_EXCHANGE) {
        return unverified(Reason::FirmwareHung);
    }
    let restoring = match (device.writer.rewrite, &device.writer.failing) {
        (Some(Rewrite::Restore), Some(failing)) => Some(Reason::WriteFailed(failing.error.clone())),
        (Some(Rewrite::Restore), None) => Some(Reason::WritePending),
        _ => None,
    };
    let judgement = match port.state() {
        LinkState::Down => (Verdict::Down, None),
        LinkState::Init => unverified(Reason::NotActive),
        LinkState::Unreadable(fault) => unverified(Reason::Unreadable(fault.clone())),
        LinkState::Active(repair) => judge_repair(port, repair, context, now),
    };
    match (judgement, restoring) {
        ((Verdict::Right | Verdict::Down, _), Some(reason)) => unverified(reason),
        ((Verdict::Unverified, _), Some(reason @ Reason::WriteFailed(_))) => unverified(reason),
        (judgement, _) => judgement,
    }
}

fn judge_repair(port: &Port, repair: &Repair, context: &Context, now: Moment) -> Judgement {
    let next = repair.next().map_or(Duration::ZERO, |(_, at)| at.since(now));
    match repair.belief() {
        Belief::Agrees { .. } => (Verdict::Right, None),
        Belief::Stale { .. } if !context.mode.writes() => (Verdict::Stale, Some(Reason::NotMended)),
        Belief::Stale { .. } => {
            let (traps, rewrites) = port.notices().traps_and_rewrites();
            (Verdict::Stale, Some(Reason::Notifying { traps, rewrites, next }))
        }
        Belief::Unanswered { error: SaError::VirtualPort, .. } => (Verdict::Virtual, None),
        Belief::Unanswered { error, .. } => unverified(Reason::Sa(error.clone())),
        Belief::Unknown if port.exchange().is_none() => unverified(Reason::WaitsToAsk(next)),
        Belief::Unknown => unverified(Reason::Asking),
    }
}
