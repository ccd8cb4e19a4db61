//! Judging each port. This alone decides what is `right`.

use std::time::Duration;

use super::check::{Belief, Check, Phase, Step};
use super::context::Context;
use super::device::{Access, Device, PERSISTENT};
use super::port::{Port, State};
use super::port_poll::Ports;
use super::snapshot::{Actions, Reason, Row, Verdict};
use super::writer::Rewrite;
use crate::model::{PortNumber, SA_TIMEOUT, SaError};
use crate::naming::Wanted;

/// A call to firmware that takes this long is worth a mention.
const SLOW_CALL: Duration = Duration::from_secs(1);
/// An exchange that outlasts all its timeouts is stuck on its card.
const LONGEST_EXCHANGE: Duration = SA_TIMEOUT.saturating_mul(4);

type Judgement = (Verdict, Option<Reason>);

/// A row for each port; or one for a device that has no InfiniBand port, or whose ports are not known.
pub(super) fn rows(device: &Device, context: &Context) -> Vec<Row> {
    let properties = device.properties.as_ref();
    let (infiniband, ethernet) =
        properties.map_or((&[][..], &[][..]), |properties| (&properties.infiniband_ports, &properties.ethernet_ports));
    let row = |number, judgement| row(device, number, judgement, context);
    let of_card = judge_card(device, context);
    let is_left_alone = matches!(of_card, Some((Verdict::Excluded | Verdict::SubDevice, _)));
    if device.is_ethernet() && !is_left_alone {
        let number = if let [only] = ethernet { Some(*only) } else { None };
        return vec![row(number, of_card.unwrap_or((Verdict::Ethernet, None)))];
    }
    let has_unread_ports = device.access == Access::ReadOnly || device.is_board_internal();
    if is_left_alone || device.ports().is_empty() && !has_unread_ports || infiniband.is_empty() {
        let unknown =
            || unverified(blindness(device, context).unwrap_or_else(|| slow_call(device, context, Reason::NotReadYet)));
        return vec![row(None, of_card.unwrap_or_else(unknown))];
    }
    let of_port = |number: &PortNumber| match device.ports().iter().find(|port| port.number == *number) {
        Some(port) => judge_port(device, port, context),
        None => (Verdict::Ethernet, None),
    };
    let numbers = infiniband.iter().chain(ethernet);
    numbers.map(|number| row(Some(*number), of_card.clone().unwrap_or_else(|| of_port(number)))).collect()
}

fn row(device: &Device, number: Option<PortNumber>, (verdict, reason): Judgement, context: &Context) -> Row {
    let port = device.ports().iter().find(|port| Some(port.number) == number);
    let check = port.and_then(Port::check);
    let (sm, asked_at) = match check.map(|check| &check.belief) {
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
        attachment: check.map(|check| check.at),
        wanted: match &device.writer.wanted {
            Wanted::Text(text) if !matches!(verdict, Verdict::ReadOnly | Verdict::SubDevice) => Some(text.to_text()),
            _ => None,
        },
        card: device.has_text.then(|| device.writer.text.clone()),
        sm,
        verdict,
        reason,
        asked_at,
        wrong_since: if matches!(verdict, Verdict::WrongCard | Verdict::NoHostname) {
            device.wrong_since
        } else {
            None
        },
        is_pending: !is_card_concluded(device, context)
            || port.is_some_and(|port| !is_port_concluded(device, port, context)),
        actions: Actions {
            renames: device.renames,
            rewrites: device.rewrites,
            traps: port.map_or(0, |port| port.traps),
            repairs: port.map_or(0, |port| port.repairs),
        },
    }
}

/// Whether more time would tell a command nothing new about the device.
pub(super) fn is_concluded(device: &Device, context: &Context) -> bool {
    is_card_concluded(device, context) && device.ports().iter().all(|port| is_port_concluded(device, port, context))
}

fn is_card_concluded(device: &Device, context: &Context) -> bool {
    let is_excused = device.is_board_internal()
        && (device.writer.failing.is_some() || device.writer.is_contested() || !device.has_text);
    let waits_for_success = context.duties.mends && device.is_tended() && !device.is_read_only() && !is_excused;
    if let Some(failing) = &device.unreadable {
        return !waits_for_success && failing.count >= PERSISTENT;
    }
    if device.properties.is_none() {
        return false;
    }
    let has_ports = match device.ports {
        _ if !device.needs_port_reads(context) => true,
        Ports::Unread => false,
        Ports::Read(_) => true,
        Ports::Failing { .. } => !waits_for_success && device.busy_since().is_none(),
    };
    let is_done = || {
        let is_idle = device.busy_since().is_none() && !device.awaits_restore && device.next_write(context).is_none();
        is_idle && device.writer.is_right(context)
    };
    has_ports && (!waits_for_success || is_done())
}

fn is_port_concluded(device: &Device, port: &Port, context: &Context) -> bool {
    match port.state {
        _ if !device.is_tended() || !device.has_text => true,
        State::Down => true,
        State::Init | State::Unreadable(_) => !context.duties.mends,
        State::Active(_) => port.is_resting(),
    }
}

fn unverified(reason: Reason) -> Judgement {
    (Verdict::Unverified, Some(reason))
}

fn slow_call(device: &Device, context: &Context, otherwise: Reason) -> Reason {
    match device.busy_since() {
        Some(since) if context.now.since(since) >= SLOW_CALL => Reason::FirmwareHung,
        _ => otherwise,
    }
}

/// `None` if the card is as it should be, which leaves the verdict to each port.
fn judge_card(device: &Device, context: &Context) -> Option<Judgement> {
    let writer = &device.writer;
    if writer.wanted == Wanted::Excluded {
        return Some((Verdict::Excluded, None));
    }
    if device.access == Access::SubDevice {
        return Some((Verdict::SubDevice, None));
    }
    if device.is_board_internal() {
        return Some((Verdict::Internal, None));
    }
    if device.is_read_only() {
        return Some((Verdict::ReadOnly, None));
    }
    let fault = device.unreadable.as_ref().map(|failing| Reason::Unreadable(failing.error.clone()));
    let may_be_sub_device = device.identity.shares_parent && device.properties.is_none();
    if !device.has_text || may_be_sub_device {
        return Some(unverified(fault.unwrap_or(Reason::NotReadYet)));
    }
    let reason = match (&writer.wanted, &writer.failing) {
        _ if writer.is_right(context) => return fault.map(unverified),
        (Wanted::AwaitingHost, _) => return Some((Verdict::NoHostname, Some(Reason::NoHostname))),
        (Wanted::AwaitingProperties, _) => return Some(unverified(fault.unwrap_or(Reason::NotReadYet))),
        _ if !context.duties.mends => Reason::NotMended,
        _ if writer.is_contested() => Reason::Contested,
        (_, Some(failing)) => Reason::WriteFailed(failing.error.clone()),
        (_, None) => Reason::WritePending,
    };
    let reason = if context.duties.mends { slow_call(device, context, reason) } else { reason };
    Some((Verdict::WrongCard, Some(reason)))
}

/// Why the ports' last reading cannot be trusted, if that is so.
fn blindness(device: &Device, context: &Context) -> Option<Reason> {
    if device.overdue_at(context).is_some_and(|at| at <= context.now) {
        return Some(if device.busy_since().is_some() { Reason::FirmwareHung } else { Reason::NotReadYet });
    }
    match &device.ports {
        Ports::Failing { why, .. } => Some(Reason::Unreadable(why.clone())),
        Ports::Unread | Ports::Read(_) => None,
    }
}

fn judge_port(device: &Device, port: &Port, context: &Context) -> Judgement {
    if let Some(reason) = blindness(device, context) {
        return unverified(reason);
    }
    if port.exchange.is_some_and(|exchange| context.now.since(exchange.since) > LONGEST_EXCHANGE) {
        return unverified(Reason::FirmwareHung);
    }
    let restoring = match (device.writer.rewrite, &device.writer.failing) {
        (Some(Rewrite::Restore), Some(failing)) => Some(Reason::WriteFailed(failing.error.clone())),
        (Some(Rewrite::Restore), None) => Some(Reason::WritePending),
        _ => None,
    };
    let judgement = match &port.state {
        State::Down => (Verdict::Down, None),
        State::Init => unverified(Reason::NotActive),
        State::Unreadable(fault) => unverified(Reason::Unreadable(fault.clone())),
        State::Active(check) => judge_check(check, context),
    };
    match (judgement, restoring) {
        ((Verdict::Right | Verdict::Down, _), Some(reason)) => unverified(reason),
        ((Verdict::Unverified, _), Some(reason @ Reason::WriteFailed(_))) => unverified(reason),
        (judgement, _) => judgement,
    }
}

fn judge_check(check: &Check, context: &Context) -> Judgement {
    let next = check.next().map_or(Duration::ZERO, |(_, at)| at.since(context.now));
    match &check.belief {
        Belief::Agrees { .. } => (Verdict::Right, None),
        Belief::Stale { .. } if !context.duties.mends => (Verdict::Stale, Some(Reason::NotMended)),
        Belief::Stale { .. } => {
            let (traps, rewrites) = (check.retries.traps, check.retries.rewrites);
            (Verdict::Stale, Some(Reason::Notifying { traps, rewrites, next }))
        }
        Belief::Unanswered { error: SaError::VirtualPort, .. } => (Verdict::Virtual, None),
        Belief::Unanswered { error, .. } => unverified(Reason::Sa(error.clone())),
        Belief::Unknown if matches!(check.phase, Phase::Due(Step::Ask, _)) => unverified(Reason::WaitsToAsk(next)),
        Belief::Unknown => unverified(Reason::Asking),
    }
}
