//! The status as metrics, in Prometheus's text format.

use std::fmt::Display;

use super::{Report, Row};
use crate::engine::Counters;
use crate::facts::Card;
use crate::facts::link::Link;
use crate::text::Printable;
use crate::time::Moment;

/// What only a running daemon knows.
pub struct Daemon<'a> {
    pub counters: Counters,
    /// As published, with the time of each port's last query.
    pub rows: &'a [Row],
    pub now: Moment,
}

/// The labels, and the value.
type Sample = (Vec<String>, f64);

pub fn metrics(report: &Report, daemon: Option<&Daemon<'_>>) -> String {
    let is_running = (Vec::new(), f64::from(u8::from(daemon.is_some())));
    let verdict = |row: &Row| (labels_of(row, [label("verdict", Some(row.verdict))]), 1.0);
    let names = |row: &Row| {
        let wanted = label("wanted", row.wanted.as_ref());
        let names = [wanted, label("card", Some(&row.card)), label("sm", row.sm.as_ref())];
        (labels_of(row, [label("guid", Some(row.guid))].into_iter().chain(names)), 1.0)
    };
    [
        family("daemon_running", "Whether the daemon is running.", [is_running]),
        family("port_verdict", "Always 1; the label is the port's verdict.", report.ports.iter().map(verdict)),
        family("port_info", "Always 1; the labels are the copies of the port's name.", report.ports.iter().map(names)),
        daemon.map(daemon_metrics).unwrap_or_default(),
        report.cards.as_deref().map(card_metrics).unwrap_or_default(),
    ]
    .concat()
}

fn daemon_metrics(Daemon { counters, rows, now }: &Daemon<'_>) -> String {
    let age = |row: &Row| Some((labels_of(row, []), now.since(row.asked_at?).as_secs() as f64));
    let count = |count: u64| [(Vec::new(), count as f64)];
    [
        family("port_verdict_age_seconds", "Time since the daemon last asked the SA.", rows.iter().filter_map(age)),
        family("writes_total", "Names that the daemon wrote to a card.", count(counters.writes)),
        family("repairs_total", "Times that an SM was stale and was brought to agree.", count(counters.repairs)),
        family("overwrites_total", "Times that another program replaced a name.", count(counters.overwrites)),
    ]
    .concat()
}

fn card_metrics(cards: &[Card]) -> String {
    let card_info = |Card { device, model, .. }: &Card| {
        let labels = vec![
            label("device", Some(device)),
            label("model", model.model.as_ref()),
            label("psid", model.psid.as_ref()),
            label("firmware", model.firmware.as_ref()),
            label("stored_firmware", model.stored_firmware.as_ref()),
        ];
        (labels, 1.0)
    };
    let link_info = |card: &Card, link: &Link| {
        let labels = vec![
            label("device", Some(&card.device)),
            label("port", Some(link.port)),
            label("width", link.width.active),
            label("speed", link.speed.active),
            label("width_limit", Some(link.width.limit)),
            label("speed_limit", Some(link.speed.limit)),
        ];
        (labels, 1.0)
    };
    let links = cards.iter().flat_map(|card| card.links.iter().map(move |link| link_info(card, link)));
    family("card_info", "Always 1; the labels are the card's model and firmware.", cards.iter().map(card_info))
        + &family("link_info", "Always 1; the labels are the link's rate and what limits it.", links)
}

/// Nothing, if there are no samples.
fn family(name: &str, help: &str, samples: impl IntoIterator<Item = Sample>) -> String {
    let line = |(labels, value): Sample| match labels.as_slice() {
        [] => format!("nodedescd_{name} {value}\n"),
        labels => format!("nodedescd_{name}{{{}}} {value}\n", labels.join(",")),
    };
    let lines: String = samples.into_iter().map(line).collect();
    if lines.is_empty() {
        return lines;
    }
    let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
    format!("# HELP nodedescd_{name} {help}\n# TYPE nodedescd_{name} {kind}\n{lines}")
}

fn labels_of(row: &Row, more: impl IntoIterator<Item = String>) -> Vec<String> {
    [label("device", Some(&row.device)), label("port", row.port)].into_iter().chain(more).collect()
}

/// The value is what a terminal would be shown. To Prometheus, an empty one is no label.
fn label(name: &str, value: Option<impl Display>) -> String {
    let text = Printable(&value.map(|value| value.to_string()).unwrap_or_default()).to_string();
    format!("{name}=\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
