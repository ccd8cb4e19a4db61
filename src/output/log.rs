//! The engine's news, as lines for the log.

use super::advice::Remark;
use super::errors::{Explain, span};
use super::table::place;
use crate::engine::{News, Note};
use crate::model::{PortState, Printable, Text, WriteError};
use crate::naming::quality::Style;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Info,
    Warning,
}

pub fn level(news: &News) -> Level {
    match news {
        News::LostHostname(_)
        | News::NameWarning(_)
        | News::Unreadable(_)
        | News::WriteFailed(_)
        | News::Contested(_)
        | News::Port(PortState::Unreadable(_))
        | News::Unverified(_) => Level::Warning,
        _ => Level::Info,
    }
}

/// Escaped.
pub fn line(note: &Note) -> String {
    let message = message(&note.news);
    match &note.device {
        Some(device) => format!("{}: {}", place(&device.to_string_lossy(), note.port), Printable(&message)),
        None => Printable(&message).to_string(),
    }
}

pub fn message(news: &News) -> String {
    match news {
        News::Hostname(host) => format!("the hostname is {}", host.full()),
        News::AwaitingHost => "the host has no name yet, or only a placeholder; waiting for a real one".into(),
        News::LostHostname(host) => Remark::LostHostname(host.clone()).explain(),
        News::NameWarning(warning) => warning.explain(),

        News::Renamed { from } => format!("renamed from {from}"),
        News::Removed => "removed".into(),
        News::Unreadable(fault) | News::Port(PortState::Unreadable(fault)) => fault.explain(),
        News::ReadOnly => format!("left alone: {}", WriteError::ReadOnly.explain()),
        News::SubDevice => "left alone: this is an SMI sub-device, which shares its parent's name".into(),

        News::Named { text, was } => format!("named \"{text}\" (was \"{was}\")"),
        News::WriteFailed(error) => format!("cannot write the name: {}", error.explain()),
        News::Overwritten(text) => format!("{} wrote \"{text}\"; writing our name again", likely_author(text)),
        News::Contested(text) => {
            format!(
                "{} keeps writing \"{text}\"; backing off. Stop that program, or set mend = false",
                likely_author(text)
            )
        }
        News::Yielded(text) => format!("{} wrote \"{text}\"; mend is off, so it stays", likely_author(text)),
        News::WrittenThroughSubDevice => "another program wrote its SMI sub-device; writing the name again".into(),

        News::Port(PortState::Down) => "down".into(),
        News::Port(PortState::Init) => "link up, waiting for an SM".into(),
        News::Port(PortState::Active(at)) => format!("Active, LID {}, SM at LID {}", at.lid, at.sm_lid),
        News::WaitsToAsk(wait) => {
            format!("waiting to ask the SA, in {}, so as not to ask with all other hosts", span(*wait))
        }
        News::PutOff(round_trip, wait) => {
            format!("the SA takes {} to answer; waiting to ask it, in {}", span(*round_trip), span(*wait))
        }
        News::Agrees(text) => format!("the SM holds \"{text}\""),
        News::Stale(text) => format!("the SM still holds \"{text}\"; making it read the card again"),
        News::Unverified(error) => format!("cannot verify the name: {}", error.explain()),
        News::CannotTrap(error) => format!("{}; writing the name again", error.explain()),
    }
}

fn likely_author(text: &Text) -> &'static str {
    if text.as_bytes().ends_with(b"\n") {
        "another program (probably an echo in rc.local or another script)"
    } else if Style::of(text) == Some(Style::Openibd) {
        "another program (probably openibd)"
    } else {
        "another program"
    }
}
