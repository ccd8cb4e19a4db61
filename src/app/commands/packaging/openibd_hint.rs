//! Telling whoever installs a package that names such as `node07 HCA-1` are about to change.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::app::commands::client::Service;
use crate::app::commands::look::look;
use crate::app::commands::survey::list_devices;
use crate::config::{FORMAT_VARIABLE, Sources};
use crate::engine::{Row, Verdict};
use crate::linux::calls::hostname::kernel_hostname;
use crate::linux::pool::Pool;
use crate::model::{Fatal, Text};
use crate::naming::Hostname;

const TIMEOUT: Duration = Duration::from_secs(10);

/// It is empty if no such name will change.
pub async fn compose(pool: &Pool, own: Sources) -> Result<String, Fatal> {
    if !list_devices(pool)?.iter().flat_map(|device| &device.text).any(|text| openibd_label(text).is_some()) {
        return Ok(String::new());
    }
    // A package asks before it starts the daemon.
    let sources = Service::Stopped.complete(pool, own).await?;
    let memory = Service::Stopped.memory(pool.root(), &sources);
    let snapshot = look(pool, sources.settings()?.0, memory, Some(&[]), TIMEOUT).await?;
    let changes: BTreeSet<NameChange> = snapshot.rows.iter().filter_map(NameChange::of).collect();
    let Some(first) = changes.first() else { return Ok(String::new()) };

    let hostname = pool.run(TIMEOUT, |worker| kernel_hostname(worker).ok()).await.ok().flatten();
    let format = format_for(&first.label, hostname.and_then(|name| Hostname::real(&name, &[])));
    let mut hint = "nodedescd: these cards hold openibd's names, which will change:\n".to_owned();
    hint.extend(changes.iter().map(|change| format!("    \"{}\" to \"{}\"\n", change.card, change.wanted)));
    hint += "To keep them, put this line at the top of /etc/nodedescd.toml, and run: systemctl reload rdma-ndd\n";
    hint += &format!("    format = \"{format}\"\n");
    if sources.variable.is_some() {
        hint += &format!(
            "{FORMAT_VARIABLE} would win over it: take that out of rdma-ndd.service too, and restart the service.\n"
        );
    }
    Ok(hint)
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct NameChange {
    card: Text,
    wanted: Text,
    label: String,
}

impl NameChange {
    fn of(row: &Row) -> Option<NameChange> {
        let (card, wanted) = (row.card.clone()?, row.wanted.clone()?);
        let label = openibd_label(&card).filter(|_| row.verdict == Verdict::WrongCard)?;
        Some(NameChange { card, wanted, label })
    }
}

/// The `node07` of `node07 HCA-1`, if it can go into a format as it is. Nobody wants to keep `localhost HCA-1`.
fn openibd_label(text: &Text) -> Option<String> {
    let (label, number) = std::str::from_utf8(text.as_bytes()).ok()?.rsplit_once(" HCA-")?;
    let is_plain = label.chars().all(|character| character.is_ascii_alphanumeric() || "._ -".contains(character));
    (is_plain && number.parse::<u32>().is_ok() && Hostname::real(label, &[]).is_some()).then(|| label.to_owned())
}

/// openibd's `NODE_DESC` may be the hostname, short or whole, with anything around it.
fn format_for(label: &str, hostname: Option<Hostname>) -> String {
    let label = match hostname {
        Some(host) if host.full() != host.short() && label.contains(host.full()) => {
            label.replacen(host.full(), "%H", 1)
        }
        Some(host) => label.replacen(host.short(), "%h", 1),
        None => label.to_owned(),
    };
    format!("{label} HCA-%n")
}
