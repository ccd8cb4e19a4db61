//! What a verdict calls for, and what else an administrator should know. The words are not escaped.

use super::errors::{Explain, NOT_ACTIVE, span};
use crate::engine::{Actions, Reason, Row, Verdict};
use crate::model::Text;
use crate::naming::{Hostname, NameWarning};

const UNIT: &str = "rdma-ndd.service";

pub fn advice(row: &Row) -> Option<String> {
    let reason = row.reason.as_ref()?;
    Some(match (row.verdict, reason) {
        (Verdict::Stale, Reason::NotMended) => "run nodedescd --once to make the SM read the card again".to_owned(),
        (Verdict::Unverified, _) => format!("cannot verify: {}", cause(reason)),
        // We have found it stale, and the reason is that of a daemon which has yet to.
        (Verdict::Stale, Reason::WaitsToAsk(wait)) => {
            format!("the daemon asks the SA in {}, and then repairs it", span(*wait))
        }
        (Verdict::Stale, Reason::Asking) => "the daemon is asking the SA, and then repairs it".to_owned(),
        (Verdict::Stale, Reason::Sa(error)) => format!("the daemon will ask again; last time, {}", error.explain()),
        _ => cause(reason),
    })
}

/// What `--once` would do, in place of advising to run it.
pub fn dry_run(row: &Row) -> Option<String> {
    match (row.verdict, &row.wanted) {
        (Verdict::WrongCard, Some(wanted)) => Some(format!("would write \"{}\"", wanted.to_string_lossy())),
        (Verdict::Stale, _) => Some("would make the SM read the card again".to_owned()),
        _ => advice(row),
    }
}

/// What `--once` has changed, if anything.
pub fn changes(actions: Actions) -> Option<String> {
    match (actions.renames, actions.repairs) {
        (0, 0) => None,
        (_, 0) => Some("wrote the name".to_owned()),
        (0, _) => Some("made the SM read the card again".to_owned()),
        _ => Some("wrote the name, and made the SM read the card again".to_owned()),
    }
}

fn cause(reason: &Reason) -> String {
    match reason {
        Reason::BoardInternal => {
            "leads to the NVSwitches of this host's own GPU board, not to a cluster's fabric, so its SM is not asked"
                .into()
        }
        Reason::NoHostname => "the host has no name yet, or only a placeholder; give it its name".into(),
        Reason::Unreadable(fault) => fault.explain(),
        Reason::FirmwareHung => "the card's firmware does not answer; see dmesg".into(),
        Reason::NotReadYet => "the ports have not been read yet".into(),
        Reason::NotMended => "run nodedescd --once to write the name".into(),
        Reason::Contested => "another program keeps replacing the name; stop it, or set mend = false".into(),
        Reason::WriteFailed(error) => format!("cannot write the name: {}", error.explain()),
        Reason::WritePending => "the name is about to be written".into(),
        Reason::NotActive => NOT_ACTIVE.into(),
        Reason::WaitsToAsk(wait) if wait.is_zero() => "waiting to ask the SA".into(),
        Reason::WaitsToAsk(wait) => format!("waiting to ask the SA, in {}", span(*wait)),
        Reason::Asking => "the SA has not answered yet".into(),
        Reason::Sa(error) => error.explain(),
        Reason::Notifying { traps: 0, rewrites: 0, .. } => "the SM is about to be made to read the card again".into(),
        Reason::Notifying { traps: 0, rewrites, next } => format!(
            "the port cannot send traps, and the SM has not read the card after {}; next try in {}",
            count(*rewrites as usize, "more write"),
            span(*next)
        ),
        Reason::Notifying { traps, next, .. } => format!(
            "the SM has not read the card after {}; next try in {}. If this lasts, look for trap 144 in its log",
            count(*traps as usize, "trap"),
            span(*next)
        ),
    }
}

/// Why `--once` with settings of its own writes nothing. The names are escaped.
pub fn name_would_not_stay(device: &Text, ours: &Text, daemons: &Text) -> String {
    format!(
        "nothing was written: the running daemon would at once replace \"{ours}\" on {device} with \"{daemons}\". \
         To change the names, edit the settings file and run `systemctl reload {UNIT}`. \
         To try a name, run `systemctl stop {UNIT}` first"
    )
}

pub fn other_settings_beside_hung_daemon() -> String {
    format!(
        "nothing was written: the daemon does not answer, and may put its own names back when it does. \
         Run `systemctl restart {UNIT}` or `systemctl stop {UNIT}` first"
    )
}

pub fn count(number: usize, noun: &str) -> String {
    if number == 1 { format!("1 {noun}") } else { format!("{number} {noun}s") }
}

/// Something beside the verdicts. It never changes the exit code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    NoDevices {
        has_rdma_core: bool,
    },
    StockDaemon,
    NoDaemon,
    DaemonHung,
    OtherRelease,
    OtherSettings,
    FileChanged,
    /// The daemon goes on with the settings that it has, and this is what is wrong with the file.
    FileRefused(String),
    RefusedReload,
    FromDaemon,
    LostHostname(Hostname),
    Name(NameWarning),
    /// A flaw of the settings, in the words of whoever found it.
    Settings(String),
}

impl Explain for Note {
    fn explain(&self) -> String {
        match self {
            Note::NoDevices { has_rdma_core: true } => "this host has no RDMA devices".into(),
            Note::NoDevices { has_rdma_core: false } => {
                "this host has no RDMA devices, since ib_core is not loaded".into()
            }
            Note::StockDaemon => format!(
                "the stock rdma-ndd is running, which never checks the SM; see `systemctl cat {UNIT}` for what starts it"
            ),
            Note::NoDaemon => "the nodedescd daemon is not running, so nothing keeps these names right".into(),
            Note::DaemonHung => format!("the nodedescd daemon does not answer; run `systemctl restart {UNIT}`"),
            Note::OtherRelease => format!(
                "the daemon is running another release of nodedescd; restart it with `systemctl restart {UNIT}`"
            ),
            Note::FileRefused(flaw) => {
                format!("{flaw}; the daemon goes on with its old settings, and would not start with these")
            }
            Note::OtherSettings => {
                "the running daemon has other settings than this command, and will enforce its own".into()
            }
            Note::FileChanged => format!("the settings file has changed; apply it with `systemctl reload {UNIT}`"),
            Note::RefusedReload => {
                format!("the daemon refused its last reload; once the file is right, run `systemctl reload {UNIT}`")
            }
            Note::FromDaemon => "these are the daemon's verdicts; as root, status asks each SM afresh".into(),
            Note::LostHostname(host) => {
                format!(
                    "the host has only a placeholder for a name now, so the cards keep its last one, {}",
                    host.full()
                )
            }
            Note::Name(warning) => warning.explain(),
            Note::Settings(words) => words.clone(),
        }
    }
}

impl Explain for NameWarning {
    fn explain(&self) -> String {
        match self {
            NameWarning::Shortened => {
                "a name is over 63 bytes, so it is shortened; every host and card keeps a name of its own"
            }
            NameWarning::NotTwoWords => {
                "a name is not exactly two words; tools that split it into host and device may skip the adapter"
            }
            NameWarning::Nameless => "a name does not identify the host, so an audit calls it bad",
            NameWarning::StrayBlank => "a name has a blank at its start or end, which makes exact matches fail",
            NameWarning::Quotes => "a name holds quotes, which break readers of ibnetdiscover's output",
            NameWarning::Duplicate => {
                "two cards get the same name; put %d, %n, %g or %p in the format to tell them apart"
            }
        }
        .into()
    }
}
