//! Which text each device should carry.

pub mod description;
mod fit;
mod format;
pub mod host;

use std::collections::BTreeSet;

pub use description::Description;
pub use format::{Format, FormatError};
pub use host::Host;

use self::fit::{Draft, Measure};
use crate::config::Settings;
use crate::ids::Identity;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Wanted {
    Text(Description),
    /// The format needs a hostname, and there is none yet.
    AwaitingHost,
    /// The settings leave this device alone.
    Excluded,
}

/// Something about the names that an administrator should hear once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Warning {
    #[error("a name is over 63 bytes, so it is shortened; every host and card keeps a name of its own")]
    Shortened,
    #[error("a name is not exactly two words; topograph drops such adapters")]
    NotTwoWords,
    #[error("a name holds quotes, which break readers of ibnetdiscover's output")]
    Quotes,
    #[error("two cards get the same name; put %d, %n, %g or %p in the format to tell them apart")]
    Duplicate,
}

pub struct Plan {
    /// In the order of the devices given.
    pub wanted: Vec<Wanted>,
    pub warnings: BTreeSet<Warning>,
}

/// Names all of a host's devices together, since numbers and shortening depend on them all.
pub fn plan(settings: &Settings, host: Option<&Host>, devices: &[&Identity]) -> Plan {
    // openibd counts from 1 in the order of a shell glob, so mlx5_10 comes before mlx5_2.
    let mut glob_order: Vec<_> = devices.iter().map(|device| &device.name).collect();
    glob_order.sort_unstable();
    let draft = |device: &&Identity| {
        let format = settings.format_for(device).ok_or(Wanted::Excluded)?;
        let number = glob_order.partition_point(|&name| *name <= device.name);
        Draft::new(format, host, device, number).ok_or(Wanted::AwaitingHost)
    };
    let drafts: Vec<Result<Draft<'_>, Wanted>> = devices.iter().map(draft).collect();
    let measure = Measure::of(drafts.iter().flatten());
    let finish = |draft: &Result<Draft<'_>, Wanted>| match draft {
        // rdma-ndd leaves a card alone when its format gives no text.
        Ok(draft) => Description::new(&draft.finish(&measure)).map_or(Wanted::Excluded, Wanted::Text),
        Err(wanted) => wanted.clone(),
    };
    let wanted: Vec<Wanted> = drafts.iter().map(finish).collect();
    let mut warnings = warnings(&wanted);
    warnings.extend(measure.shortens().then_some(Warning::Shortened));
    Plan { wanted, warnings }
}

fn warnings(wanted: &[Wanted]) -> BTreeSet<Warning> {
    let mut warnings = BTreeSet::new();
    let mut seen = BTreeSet::new();
    for wanted in wanted {
        let Wanted::Text(text) = wanted else { continue };
        warnings.extend((!description::has_two_words(text.as_str())).then_some(Warning::NotTwoWords));
        warnings.extend(description::has_quotes(text.as_str()).then_some(Warning::Quotes));
        warnings.extend((!seen.insert(text)).then_some(Warning::Duplicate));
    }
    warnings
}
