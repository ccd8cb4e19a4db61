//! Where log lines go: the journal, with the device and the port as fields, or standard error.

use std::fmt;

use tracing::field::Field;
use tracing::level_filters::LevelFilter;
use tracing_journald::{Priority, PriorityMappings};
use tracing_subscriber::fmt::format::{Writer, debug_fn};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use crate::engine::{Level, Note};

/// Logs to the journal if `to_journal` and there is one.
pub fn start(level: LevelFilter, to_journal: bool) {
    let priorities =
        PriorityMappings { info: Priority::Informational, debug: Priority::Debug, ..PriorityMappings::new() };
    let journal = to_journal
        .then(tracing_journald::layer)
        .and_then(Result::ok)
        .map(|layer| layer.with_field_prefix(Some("RDMA".to_owned())).with_priority_mappings(priorities));
    let stderr = journal.is_none().then(|| {
        let layer = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).log_internal_errors(false);
        layer.without_time().with_target(false).fmt_fields(debug_fn(message_only))
    });
    tracing_subscriber::registry().with(level).with(journal).with(stderr).init();
}

/// The other fields repeat what the message says.
fn message_only(writer: &mut Writer<'_>, field: &Field, value: &dyn fmt::Debug) -> fmt::Result {
    if field.name() == "message" { write!(writer, "{value:?}") } else { Ok(()) }
}

pub fn note(note: &Note) {
    let Note { level, device, port, message } = note;
    let line = match (device, port) {
        (Some(device), Some(port)) => format!("{device} port {port}: {message}"),
        (Some(device), None) => format!("{device}: {message}"),
        (None, _) => message.clone(),
    };
    let device = device.as_ref().map(tracing::field::display);
    match level {
        Level::Info => tracing::info!(device, port, "{line}"),
        Level::Warning => tracing::warn!(device, port, "{line}"),
    }
}
