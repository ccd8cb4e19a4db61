//! Telling a machine's name from a placeholder.

use std::net::{IpAddr, Ipv4Addr};

use serde::{Deserialize, Serialize};

use super::pattern::Pattern;
use crate::model::HostnameClues;

/// The longest name that DNS allows, and four times the kernel's.
pub const LONGEST_LABEL: usize = 255;

/// A name that is fit to publish.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Hostname(String);

impl Hostname {
    /// `None` if `name` is a placeholder: a well-known one, or one of `placeholders`.
    pub fn real(name: &str, placeholders: &[String]) -> Option<Hostname> {
        // rdma-ndd stops at a newline too.
        let name = name.trim_start().lines().next()?.trim_end();
        if is_placeholder(name) || placeholders.iter().any(|entry| is_listed_by(entry, name)) {
            return None;
        }
        Some(Hostname(name.to_owned()))
    }

    /// The same for the kernel's hostname, which can also be a stand-in that looks real.
    pub fn of_kernel(name: &str, clues: &HostnameClues, placeholders: &[String]) -> Option<Hostname> {
        if is_stand_in(name, clues) { None } else { Hostname::real(name, placeholders) }
    }

    pub fn full(&self) -> &str {
        &self.0
    }

    pub fn short(&self) -> &str {
        short(&self.0)
    }
}

/// Whether `name` is one that machines have before they are given their own.
fn is_placeholder(name: &str) -> bool {
    const PLACEHOLDERS: [&str; 9] = [
        "",
        "(none)",
        "localhost",
        "localhost4",
        "localhost6",
        "localhost-live",
        "ip6-localhost",
        "ip6-loopback",
        // What reverse DNS gives for a private address.
        "bogon",
    ];
    let name = short(name);
    PLACEHOLDERS.iter().any(|placeholder| name.eq_ignore_ascii_case(placeholder))
        || name.parse::<IpAddr>().is_ok_and(|address| address.is_loopback() || address.is_unspecified())
}

/// Whether an entry of the setting `placeholders` stands for `name`.
fn is_listed_by(entry: &str, name: &str) -> bool {
    let entry = entry.trim();
    match Pattern::has_wildcards(entry).then(|| Pattern::new(entry)) {
        // Up to its first dot, `*.example.org` would match every host.
        Some(Ok(pattern)) if entry.contains('.') => pattern.matches(name),
        Some(Ok(pattern)) => pattern.matches(short(name)),
        Some(Err(_)) | None => short(entry).eq_ignore_ascii_case(short(name)),
    }
}

pub fn is_pattern_for(entry: &str, name: &str) -> bool {
    Pattern::has_wildcards(entry) && is_listed_by(entry, name.trim())
}

/// Why an entry of `placeholders` that looks like a pattern is none.
pub fn flaw_of_placeholder(entry: &str) -> Option<String> {
    Pattern::new(entry).err().filter(|_| Pattern::has_wildcards(entry))
}

/// Without the domain. The dots of an address are no domain: hosts differ only after them.
fn short(name: &str) -> &str {
    let before_dot = |count: usize| name.match_indices('.').nth(count).map_or(name, |(end, _)| &name[..end]);
    let first = before_dot(0);
    let may_be_address = first.contains(':') || first.bytes().all(|byte| byte.is_ascii_digit());
    if !may_be_address {
        first
    } else if name.parse::<IpAddr>().is_ok() {
        name
    } else if before_dot(3).parse::<Ipv4Addr>().is_ok() {
        before_dot(3)
    } else {
        first
    }
}

/// Whether `name` is a container's, the distribution's fallback, or that of the host that built the initramfs.
fn is_stand_in(name: &str, clues: &HostnameClues) -> bool {
    let is_among = |names: &[String]| names.iter().any(|other| other == name);
    // One image may boot many machines, so only the command line can vouch for its copy.
    let is_vouched_for = is_on_command_line(name, &clues.kernel_command_line);
    if clues.is_containers_name {
        true
    } else if is_among(&clues.configured) {
        clues.is_in_initramfs && !is_vouched_for
    } else {
        is_among(&clues.inherited) && !is_vouched_for || is_among(&clues.fallbacks)
    }
}

fn is_on_command_line(name: &str, command_line: &str) -> bool {
    command_line.split_whitespace().any(|word| match word.split_once('=') {
        Some(("hostname" | "systemd.hostname" | "sysctl.kernel.hostname", value)) => value == name,
        Some(("ip", fields)) => fields.split(':').any(|field| field == name),
        _ => false,
    })
}

/// What is wrong with a label that a site gives in place of the hostname.
pub fn flaw_of_label(label: &str) -> Option<String> {
    if label.len() > LONGEST_LABEL {
        Some(format!("must be at most {LONGEST_LABEL} bytes"))
    } else if label.trim().contains(|character: char| character.is_whitespace() || character.is_control()) {
        Some("must be one word".to_owned())
    } else {
        None
    }
}
