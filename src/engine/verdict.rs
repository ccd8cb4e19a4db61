//! Judging each port, and saying what to do next.

use std::time::Duration;

use super::Mode;
use super::context::Context;
use super::device::Device;
use super::job::{Failure, PortState};
use super::port::{Belief, Port};
use crate::naming::Wanted;
use crate::report::{Row, Verdict};

/// A firmware call that takes this long is worth a mention.
const HUNG: Duration = Duration::from_secs(1);

/// One row per port, or a single row for a device whose ports are not known.
pub(super) fn rows(device: &Device, context: &Context) -> Vec<Row> {
    match device.ports() {
        [] => vec![row(device, None, context)],
        ports => ports.iter().map(|port| row(device, Some(port), context)).collect(),
    }
}

/// Whether more time would tell `--once` or `status` nothing new about the device.
pub(super) fn is_concluded(device: &Device, context: &Context) -> bool {
    if device.card.wanted == Wanted::Excluded || device.refusal == Some(Failure::SubDevice) {
        return true;
    }
    let may_wait = context.mode != Mode::Observe;
    let is_port_concluded = |port: &Port| match port.state {
        PortState::Waiting | PortState::Unreadable(_) => !may_wait,
        _ => port.running.is_none() && (port.next.is_none() || port.is_resting(&device.card.text)),
    };
    let is_card_concluded = !may_wait || device.card.is_right(context) && device.card.next_write(context).is_none();
    device.ports.is_some()
        && (device.refusal.is_some() || is_card_concluded && device.ports().iter().all(is_port_concluded))
}

fn row(device: &Device, port: Option<&Port>, context: &Context) -> Row {
    let (verdict, advice) = judge_card(device, context).unwrap_or_else(|| judge_port(device, port, context));
    Row {
        device: device.identity.name.to_string_lossy().into_owned(),
        port: port.map(|port| port.number),
        guid: device.identity.guid,
        lid: port.and_then(Port::link).map(|link| link.lid),
        wanted: match &device.card.wanted {
            Wanted::Text(text) if device.refusal.is_none() => Some(text.as_str().to_owned()),
            _ => None,
        },
        card: device.card.text.to_string_lossy().into_owned(),
        sm: match port.map(|port| &port.belief) {
            Some(Belief::Holds(text)) => Some(text.to_string_lossy().into_owned()),
            _ => None,
        },
        verdict,
        advice,
        asked_at: port.and_then(|port| port.asked_at),
    }
}

type Judgement = (Verdict, Option<String>);

/// `None` if the card is as it should be, which leaves the verdict to each port.
fn judge_card(device: &Device, context: &Context) -> Option<Judgement> {
    let card = &device.card;
    Some(match (&card.wanted, &device.refusal) {
        (Wanted::Excluded, _) => (Verdict::Excluded, None),
        (_, Some(Failure::SubDevice)) => (Verdict::SubDevice, None),
        (_, Some(_)) => (Verdict::ReadOnly, None),
        (Wanted::AwaitingHost, _) => {
            let advice = "the host has no name yet, or only a placeholder; give it its name";
            (Verdict::NoHostname, Some(advice.to_owned()))
        }
        _ if card.is_right(context) => return None,
        _ => {
            let advice = hang(device, context).unwrap_or_else(|| match &card.failure {
                _ if card.is_contested() => {
                    "another program keeps replacing the name; stop it, or set mend = false".to_owned()
                }
                Some(failure) => format!("cannot write the name: {failure}"),
                None if context.mode == Mode::Observe => "run nodedescd --once to write the name".to_owned(),
                None => "the name is about to be written".to_owned(),
            });
            (Verdict::WrongCard, Some(advice))
        }
    })
}

fn judge_port(device: &Device, port: Option<&Port>, context: &Context) -> Judgement {
    let unverified = |cause: &str| (Verdict::Unverified, Some(format!("cannot verify: {cause}")));
    let Some(port) = port else {
        let cause = hang(device, context).or(device.inspection_failure.as_ref().map(Failure::to_string));
        return unverified(cause.as_deref().unwrap_or("the ports have not been read yet"));
    };
    match (&port.state, &port.belief) {
        (PortState::Ethernet, _) => (Verdict::Ethernet, None),
        (PortState::Down, _) => (Verdict::Down, None),
        (PortState::Waiting, _) => {
            unverified("the link is up, but no SM has made the port Active; check that one is running")
        }
        (PortState::Unreadable(failure), _) | (_, Belief::Unanswered(failure)) => unverified(&failure.to_string()),
        (_, Belief::Unknown) => unverified(hang(device, context).as_deref().unwrap_or("the SA has not answered yet")),
        (_, Belief::Holds(text)) if *text == device.card.text => (Verdict::Right, None),
        (_, Belief::Holds(_)) => {
            let advice = match context.mode {
                Mode::Observe => "run nodedescd --once to make the SM read the card again",
                _ => "the SM has not read the card again yet; if this lasts, look for trap 144 in its log",
            };
            (Verdict::Stale, Some(advice.to_owned()))
        }
    }
}

fn hang(device: &Device, context: &Context) -> Option<String> {
    let is_hung = context.now.since(device.busy_since?) >= HUNG;
    is_hung.then(|| "the card's firmware does not answer; see dmesg".to_owned())
}
