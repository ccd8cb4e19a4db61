//! The order of one device's writes, reads and exchanges.

use std::time::Duration;

use super::context::{Context, Mode};
use super::device::{Device, OVERDUE};
use super::port::Port;
use super::read_failures::DevicePart;
use super::repair::{Belief, Step};
use crate::model::{Job, Moment, Write, earliest};

/// How long the write of `--once` waits for an SA to say what it held before.
const ANSWER_PATIENCE: Duration = Duration::from_secs(1);
/// A driver's cards have all come once none has for so long.
const ARRIVAL_GAP: Duration = Duration::from_millis(200);
/// How long a card that has its name waits for that, if they keep coming.
const LONGEST_ARRIVAL: Duration = Duration::from_secs(2);

/// Starts one job that is due, if there is any. A query may start from `query_at`.
pub(super) fn start(device: &mut Device, query_at: Moment, context: &mut Context) -> Option<Job> {
    let now = context.now;
    let is_due = |at: Option<Moment>| at.is_some_and(|at| at <= now);
    if is_due(next_restore(device, context)) {
        device.order_restore(context);
    }
    if let Some(port) = device.ports().iter().find(|port| is_due(next_step(device, port, query_at, context))) {
        // A step that orders a write holds the other ports back until that has ended.
        if let Some(job) = device.start_step(port.number(), context) {
            return Some(job);
        }
    }
    if let Some((write, _)) = next_write(device, context).filter(|&(_, at)| at <= now) {
        if device.properties.is_none() {
            context.new_card_written_at = Some(now);
        }
        Some(device.start_write(write, now))
    } else if device.busy_since().is_some() {
        None
    } else if is_due(next_identification(device, context)) {
        Some(device.start_identifying(now))
    } else if is_due(device.next_port_read(context)) {
        device.start_port_read(context)
    } else {
        None
    }
}

/// When the next job may be due.
pub(super) fn deadline(device: &Device, query_at: Moment, context: &Context) -> Option<Moment> {
    let next_read = match device.busy_since() {
        // Nothing starts then, but the verdicts change.
        Some(since) => Some(since + OVERDUE).filter(|&at| at > context.now),
        None => earliest([next_identification(device, context), device.next_port_read(context)]),
    };
    let next_write = next_write(device, context).map(|(_, at)| at);
    let ports = device.ports().iter().map(|port| next_step(device, port, query_at, context));
    earliest(ports.chain([next_read, next_write, next_restore(device, context)]))
}

pub(super) fn next_write(device: &Device, context: &Context) -> Option<(Write, Moment)> {
    let may_write = context.mode.writes() && device.is_managed() && !device.may_be_sub_device();
    if !may_write || device.text().is_none() || device.is_writing() {
        return None;
    }
    let (write, at) = device.writer.next_write(context)?;
    let at = at.max(device.allows_traps_at(write.traps()));
    Some((write, at))
}

/// A card that has its name lets others that are arriving get theirs first. Each worker that identifies one reads the
/// kernel's list of all, which would more than double the time in which hundreds are named.
fn next_identification(device: &Device, context: &Context) -> Option<Moment> {
    let retry_at = |part| device.read_failures().retry_at(part);
    let first_time = device.properties.is_none().then(|| match context.new_card_written_at {
        Some(at) if context.mode == Mode::Daemon && device.writer.is_right(context) => {
            (at + ARRIVAL_GAP).min(device.quiet_until() + LONGEST_ARRIVAL)
        }
        _ => Moment::AT_ONCE,
    });
    earliest([retry_at(DevicePart::Properties), retry_at(DevicePart::Text)]).or(first_time)
}

/// When the write of `--once` may follow its queries.
fn next_restore(device: &Device, context: &Context) -> Option<Moment> {
    if !device.awaits_restore() || device.properties.is_none() {
        return None;
    }
    if !device.needs_verifying(context) || !device.writer.is_right(context) {
        return Some(Moment::AT_ONCE);
    }
    if device.ports().is_empty() {
        return None;
    }
    let mut at = Moment::AT_ONCE;
    for port in device.ports() {
        if port.repair().is_some_and(|repair| *repair.belief() == Belief::Unknown) {
            at = at.max(port.exchange()?.since + ANSWER_PATIENCE);
        }
    }
    Some(at)
}

fn next_step(device: &Device, port: &Port, query_at: Moment, context: &Context) -> Option<Moment> {
    let (step, at) = port.next()?;
    // An SM is not asked about, or pointed at, text that is about to be replaced.
    let is_text_settled = || device.writer.is_right(context) && !device.is_writing() && device.writer.rewrite.is_none();
    if !device.needs_verifying(context) || device.text().is_none() || context.mode.writes() && !is_text_settled() {
        return None;
    }
    let is_trapping = |port: &Port| port.exchange().is_some_and(|exchange| exchange.step == Step::Trap);
    let allowed_at = match step {
        Step::Ask => query_at,
        _ if device.awaits_restore() || device.ports().iter().any(is_trapping) => return None,
        Step::Trap | Step::Write => device.allows_traps_at(1),
    };
    Some(at.max(allowed_at).max(device.quiet_until()))
}
