//! The log, which never makes us wait. What cannot be written is kept for a while, and then dropped and counted.

use std::collections::VecDeque;
use std::fmt::{self, Write};
use std::io::ErrorKind;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tracing::field::Field;
use tracing::level_filters::LevelFilter;
use tracing::{Event, Level, Metadata, Subscriber, span};

use crate::engine::LogEntry;
use crate::linux::clock;
use crate::linux::log_sink::LogSink;
use crate::model::Moment;
use crate::output;

const BACKLOG_BYTES: usize = 64 << 10;
const RETRY: Duration = Duration::from_secs(1);

static LOG: Mutex<Log> = Mutex::new(Log { sink: LogSink::Stderr, backlog: VecDeque::new(), bytes: 0, dropped: 0 });

struct Log {
    sink: LogSink,
    backlog: VecDeque<Vec<u8>>,
    bytes: usize,
    dropped: u64,
}

fn log() -> MutexGuard<'static, Log> {
    LOG.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Logs to the journal if that is wanted and there is one.
pub fn start(level: LevelFilter, wants_journal: bool) {
    log().sink = LogSink::open(wants_journal);
    tracing::subscriber::set_global_default(Logger(level)).ok();
}

pub fn write(entry: &LogEntry) {
    let (device, port) = (entry.device.as_ref().map(tracing::field::display), entry.port);
    match output::log::level(&entry.message) {
        output::log::Level::Info => tracing::info!(DEVICE = device, PORT = port, "{}", output::log::line(entry)),
        output::log::Level::Warning => tracing::warn!(DEVICE = device, PORT = port, "{}", output::log::line(entry)),
    }
}

/// Writes what can be written, and says when to try the rest.
pub fn flush() -> Option<Moment> {
    let mut log = log();
    log.flush();
    (!log.backlog.is_empty()).then(|| clock::now() + RETRY)
}

/// Gives a slow reader a moment, as the program ends.
pub async fn finish() {
    let give_up = clock::now() + RETRY / 2;
    while flush().is_some() && clock::now() < give_up {
        tokio::time::sleep(RETRY / 50).await;
    }
}

impl Log {
    /// `fields` are lines of the journal's protocol.
    fn add(&mut self, level: Level, message: &str, fields: &str) {
        // A newline would end the journal's field.
        let message = message.replace('\n', "\\n");
        let entry = match self.sink {
            LogSink::Stderr => format!("{level:>5} {message}\n"),
            LogSink::Journal(_) => {
                format!("PRIORITY={}\nSYSLOG_IDENTIFIER=nodedescd\nMESSAGE={message}\n{fields}", priority(level))
            }
        };
        // Once one is dropped all are, until the count has been told in its place.
        if self.dropped > 0 || self.bytes >= BACKLOG_BYTES {
            self.dropped += 1;
        } else {
            self.bytes += entry.len();
            self.backlog.push_back(entry.into_bytes());
        }
    }

    fn flush(&mut self) {
        while let Some(entry) = self.backlog.front_mut() {
            let written = match self.sink.write(entry) {
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => return,
                Ok(written @ 1..) => written,
                // Nobody is there to read it.
                Ok(0) | Err(_) => entry.len(),
            };
            entry.drain(..written);
            self.bytes -= written;
            if entry.is_empty() {
                self.backlog.pop_front();
            }
            if self.backlog.is_empty() && self.dropped > 0 {
                let count = std::mem::take(&mut self.dropped);
                self.add(Level::WARN, &format!("{count} log lines were dropped, since nothing was reading them"), "");
            }
        }
    }
}

fn priority(level: Level) -> i32 {
    match level {
        Level::ERROR => libc::LOG_ERR,
        Level::WARN => libc::LOG_WARNING,
        Level::INFO => libc::LOG_INFO,
        _ => libc::LOG_DEBUG,
    }
}

struct Logger(LevelFilter);

impl Subscriber for Logger {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        *metadata.level() <= self.0
    }

    fn event(&self, event: &Event<'_>) {
        let (mut message, mut fields) = (String::new(), String::new());
        event.record(&mut |field: &Field, value: &dyn fmt::Debug| {
            match field.name() {
                "message" => write!(message, "{value:?}"),
                name => writeln!(fields, "RDMA_{name}={value:?}"),
            }
            .ok();
        });
        let mut log = log();
        log.add(*event.metadata().level(), &message, &fields);
        log.flush();
    }

    // The program has no spans.
    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }
    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}
