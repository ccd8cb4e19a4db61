//! The engine's messages, as lines for the log.

use super::advice::Note;
use super::errors::{Explain, span};
use super::table::place;
use crate::engine::{LogEntry, LogMessage};
use crate::model::{PortState, Printable, Text, WriteError};
use crate::naming::Renumbering;
use crate::naming::quality::Style;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Info,
    Warning,
}

pub fn level(message: &LogMessage) -> Level {
    match message {
        LogMessage::LostHostname(_)
        | LogMessage::NameWarning(_)
        | LogMessage::Unreadable(_)
        | LogMessage::WriteFailed(_)
        | LogMessage::Contested(_)
        | LogMessage::Port(PortState::Unreadable(_))
        | LogMessage::StillStale(..)
        | LogMessage::Unverified(_) => Level::Warning,
        _ => Level::Info,
    }
}

/// Escaped.
pub fn line(entry: &LogEntry) -> String {
    let message = message(&entry.message);
    match &entry.device {
        Some(device) => format!("{}: {}", place(&device.to_string_lossy(), entry.port), Printable(&message)),
        None => Printable(&message).to_string(),
    }
}

pub fn message(message: &LogMessage) -> String {
    match message {
        LogMessage::Hostname(host) => format!("the hostname is {}", host.full()),
        LogMessage::AwaitingHost => "the host has no name yet, or only a placeholder; waiting for a real one".into(),
        LogMessage::LostHostname(host) => Note::LostHostname(host.clone()).explain(),
        LogMessage::NameWarning(warning) => warning.explain(),
        LogMessage::Renumbered(cause) => format!("the numbers of %n have changed, because {}", renumbering(cause)),

        LogMessage::Renamed { from } => format!("renamed from {from}"),
        LogMessage::Removed => "removed".into(),
        LogMessage::Unreadable(fault) | LogMessage::Port(PortState::Unreadable(fault)) => fault.explain(),
        LogMessage::ReadOnly => format!("left alone: {}", WriteError::ReadOnly.explain()),
        LogMessage::SubDevice => "left alone: this is an SMI sub-device, which shares its parent's name".into(),

        LogMessage::Named { text, was } => format!("named \"{text}\" (was \"{was}\")"),
        LogMessage::WriteFailed(error) => format!("cannot write the name: {}", error.explain()),
        LogMessage::Overwritten(text) => format!("{} wrote \"{text}\"; writing our name again", likely_author(text)),
        LogMessage::Contested(text) => {
            format!(
                "{} keeps writing \"{text}\"; backing off. Stop that program, or set mend = false",
                likely_author(text)
            )
        }
        LogMessage::Yielded(text) => format!("{} wrote \"{text}\"; mend is off, so it stays", likely_author(text)),
        LogMessage::WrittenThroughSubDevice => {
            "another program wrote its SMI sub-device; writing the name again".into()
        }

        LogMessage::Port(PortState::Down) => "down".into(),
        LogMessage::Port(PortState::Init) => "link up, waiting for an SM".into(),
        LogMessage::Port(PortState::Active(at)) => format!("Active, LID {}, SM at LID {}", at.lid, at.sm_lid),
        LogMessage::WaitsToAsk(wait) => {
            format!("waiting to ask the SA, in {}, so as not to ask with all other hosts", span(*wait))
        }
        LogMessage::PutOff(round_trip, wait) => {
            format!("the SA takes {} to answer; waiting to ask it, in {}", span(*round_trip), span(*wait))
        }
        LogMessage::Agrees(text) => format!("the SM holds \"{text}\""),
        LogMessage::Stale(text) => format!("the SM still holds \"{text}\"; making it read the card again"),
        LogMessage::StillStale(text, time) => {
            format!("the SM has not read the card in {}, and holds \"{text}\"; see nodedescd status", span(*time))
        }
        LogMessage::Unverified(error) => format!("cannot verify the name: {}", error.explain()),
        LogMessage::CannotTrap(error) => format!("{}; writing the name again", error.explain()),
    }
}

fn renumbering(cause: &Renumbering) -> String {
    const ARRIVING: &str = "while the host's cards were still arriving";
    match cause {
        Renumbering::Came(device) => format!("{device} came {ARRIVING}"),
        Renumbering::Went(device) => format!("{device} went {ARRIVING}"),
        Renumbering::Renamed(device) => format!("{device} got that name {ARRIVING}"),
        Renumbering::Openibd(device) => {
            format!("openibd has numbered the cards ({device} shows its number), and its numbers stand")
        }
        Renumbering::Kept(device) => format!("{device} keeps another program's name, which has one of them"),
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
