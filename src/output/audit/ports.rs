//! The lines about this host's own ports.

use std::fmt::{self, Display};

use crate::analysis::audit::{LeftOutCause, UnreadPorts};
use crate::analysis::fabric::Fabric;
use crate::analysis::records::Place;
use crate::output::table::place;

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&place(&self.device, self.port))
    }
}

pub(super) fn title(fabric: &Fabric) -> String {
    match fabric.ports.as_slice() {
        [first, others @ ..] if others.len() > 2 => format!("fabric of {first} and {} more ports", others.len()),
        ports => format!("fabric of {}", list(ports, ", ")),
    }
}

/// Ports with one cause share one line.
pub(super) fn unaudited(unread: &UnreadPorts) -> Vec<String> {
    let mut lines = Vec::new();
    for (index, first) in unread.unaudited.iter().enumerate() {
        if unread.unaudited[..index].iter().all(|earlier| earlier.error != first.error) {
            let places = unread.unaudited.iter().filter(|port| port.error == first.error).map(|port| &port.place);
            lines.push(format!("{}: cannot audit: {}", list(places, ", "), first.error));
        }
    }
    lines
}

/// The line for all the ports with that cause, if there are any.
pub(super) fn left_out(unread: &UnreadPorts, cause: LeftOutCause) -> Option<String> {
    let places = list(unread.left_out.iter().filter(|port| port.cause == cause).map(|port| &port.place), ", ");
    let words = match cause {
        LeftOutCause::BoardSubnet => "left out: a board's own subnet, with no other host on it",
        LeftOutCause::Excluded => "left out: a rule in the settings excludes it",
        LeftOutCause::NeverLinked => "no link since the boot, so any fabric that belongs there was not audited",
    };
    (!places.is_empty()).then(|| format!("{places}: {words}"))
}

pub(super) fn list(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}
