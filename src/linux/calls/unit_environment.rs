//! The command and the environment that systemd gives the service.
//!
//! They are read from the unit's files, as systemd.unit(5) and systemd.exec(5) describe, since `systemctl show` does
//! not work in a chroot.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::files;
use super::hostname::kernel_hostname;
use crate::linux::pool::Worker;
use crate::linux::root::Root;

const UNIT: &str = "rdma-ndd.service";

/// Where systemd looks for units, the strongest first.
const DIRECTORIES: [&str; 9] = [
    "/etc/systemd/system.control",
    "/run/systemd/system.control",
    "/run/systemd/generator.early",
    "/etc/systemd/system",
    "/run/systemd/system",
    "/run/systemd/generator",
    "/usr/local/lib/systemd/system",
    "/lib/systemd/system",
    "/usr/lib/systemd/system",
];

/// The names whose drop-ins apply to the unit: its own and its prefix, its alias, and that of all services.
const DROP_IN_NAMES: [&[&str]; 3] = [&[UNIT, "rdma-.service"], &["nodedescd.service"], &["service"]];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// This machine, until it is rebooted.
    ThisBoot,
    /// Any machine that boots an image made from this root. Neither `/run` nor this host's name counts there.
    Image,
}

/// Each error is a sentence about the unit.
pub struct Unit<'a> {
    worker: &'a Worker,
    scope: Scope,
    /// The keys and values of all its `[Service]` sections, in the order in which they apply.
    assignments: Vec<(String, String)>,
}

impl Unit<'_> {
    pub fn read(worker: &Worker, scope: Scope) -> Result<Unit<'_>, String> {
        let directories = DIRECTORIES.iter().filter(|path| scope == Scope::ThisBoot || !path.starts_with("/run"));
        let directories: Vec<PathBuf> = directories.map(|path| worker.root.join(path)).collect();
        let mut assignments = Vec::new();
        // There is none where our generator supplies the unit.
        if let Some(path) = directories.iter().map(|directory| directory.join(UNIT)).find(|path| path.exists()) {
            let text = read_text(worker, &path)?;
            if text.is_empty() && scope == Scope::Image {
                return Err(format!("{UNIT} is masked"));
            }
            assignments = service_section(&text);
        }
        for path in drop_ins(&directories) {
            assignments.extend(service_section(&read_text(worker, &path)?));
        }
        Ok(Unit { worker, scope, assignments })
    }

    /// The program and its arguments, with variables left as they are written.
    pub fn command(&self) -> Vec<String> {
        self.values("ExecStart").flat_map(words).collect()
    }

    /// What the daemon would find in the variable `name`.
    pub fn variable(&self, name: &str) -> Result<Option<String>, String> {
        // Files win over `Environment=`, and later assignments over earlier ones.
        let mut value = self.variable_in_files(name)?;
        if value.is_none() {
            let last = self.values("Environment").flat_map(words).filter_map(|word| value_of(name, &word)).last();
            value = last.map(|text| self.expand(&text, name)).transpose()?;
        }
        let unsets = |word: String| word == name || value_of(name, &word.replace("%%", "%")) == value;
        let is_unset = self.values("UnsetEnvironment").flat_map(words).any(unsets);
        Ok(value.filter(|_| !is_unset))
    }

    fn variable_in_files(&self, name: &str) -> Result<Option<String>, String> {
        let mut value = None;
        for pattern in self.values("EnvironmentFile") {
            let pattern = self.expand(pattern.trim_start_matches('-'), "the name of an EnvironmentFile")?;
            for path in matching_files(&self.worker.root, &pattern) {
                let text = read_text(self.worker, &path)?;
                if let Some(last) = assignments(&text).filter(|(key, _)| key == name).last() {
                    let unclear = || format!("{name} has a quote or a backslash out of place in {}", path.display());
                    value = Some(unquote(&last.1).ok_or_else(unclear)?);
                }
            }
        }
        Ok(value)
    }

    /// An empty assignment forgets those before it.
    fn values<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        let reset = self.assignments.iter().rposition(|(other, value)| other == key && value.is_empty());
        let since = self.assignments.iter().skip(reset.map_or(0, |index| index + 1));
        since.filter(move |(other, _)| other == key).map(|(_, value)| value.as_str())
    }

    /// Replaces systemd's specifiers. `%h` and `%d` are those that people write by mistake, for a format's own.
    fn expand(&self, text: &str, subject: &str) -> Result<String, String> {
        let hostname = || kernel_hostname(self.worker).map_err(|error| format!("cannot read the hostname: {error}"));
        let (mut expanded, mut characters) = (String::new(), text.chars());
        while let Some(character) = characters.next() {
            if character != '%' {
                expanded.push(character);
                continue;
            }
            match (characters.next(), self.scope) {
                (Some('%') | None, _) => expanded.push('%'),
                (Some('H'), Scope::ThisBoot) => expanded += &hostname()?,
                (Some('l'), Scope::ThisBoot) => expanded.extend(hostname()?.split('.').next()),
                (Some('h'), Scope::ThisBoot) => expanded += "/root",
                (Some('d'), Scope::ThisBoot) => expanded += &format!("/run/credentials/{UNIT}"),
                (Some(code), _) => {
                    return Err(format!(
                        "{subject} in {UNIT} has a single %, in %{code}, which systemd replaces with text that may \
                         differ between machines; for a % itself, write %%"
                    ));
                }
            }
        }
        Ok(expanded)
    }
}

/// In the order of their names. Of those with one name, the strongest hides the others.
fn drop_ins(directories: &[PathBuf]) -> Vec<PathBuf> {
    let mut by_name = BTreeMap::new();
    for names in DROP_IN_NAMES {
        let folders = directories.iter().flat_map(|parent| names.iter().map(|name| parent.join(format!("{name}.d"))));
        for entry in folders.flat_map(fs::read_dir).flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.ends_with(".conf") && !name.starts_with('.') && entry.path().exists() {
                by_name.entry(name).or_insert(entry.path());
            }
        }
    }
    by_name.into_values().collect()
}

fn matching_files(root: &Root, pattern: &str) -> Vec<PathBuf> {
    let pattern = glob::Pattern::escape(&root.join("/").to_string_lossy()) + pattern.trim_start_matches('/');
    let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    glob::glob_with(&pattern, options).into_iter().flatten().flatten().filter(|path| path.is_file()).collect()
}

fn read_text(worker: &Worker, path: &Path) -> Result<String, String> {
    let explain = |error: io::Error| format!("cannot read {}, which {UNIT} uses: {error}", path.display());
    let bytes = files::read(worker, path).map_err(explain)?;
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
}

/// Without comments, and with each line that ends in a backslash joined to the next by `joint`.
fn logical_lines(text: &str, joint: &str) -> Vec<String> {
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim_start().starts_with(['#', ';'])).collect();
    lines.join("\n").replace("\\\n", joint).lines().map(|line| line.trim().to_owned()).collect()
}

fn split_assignment(line: &str) -> Option<(String, String)> {
    line.split_once('=').map(|(key, value)| (key.trim().to_owned(), value.trim().to_owned()))
}

/// Those of an environment file.
fn assignments(text: &str) -> impl Iterator<Item = (String, String)> {
    logical_lines(text, "").into_iter().filter_map(|line| split_assignment(&line))
}

fn service_section(text: &str) -> Vec<(String, String)> {
    let (mut assignments, mut is_inside) = (Vec::new(), false);
    for line in logical_lines(text, " ") {
        if line.starts_with('[') {
            is_inside = line == "[Service]";
        } else if is_inside {
            assignments.extend(split_assignment(&line));
        }
    }
    assignments
}

fn value_of(name: &str, assignment: &str) -> Option<String> {
    Some(assignment.strip_prefix(name)?.strip_prefix('=')?.to_owned())
}

/// A value in an environment file is quoted as for a shell, but may also hold blanks without quotes.
fn unquote(value: &str) -> Option<String> {
    if value.starts_with(['"', '\'']) || value.contains('\\') {
        let [word] = shlex::split(value)?.try_into().ok()?;
        Some(word)
    } else {
        Some(value.to_owned())
    }
}

/// The words of a value in a unit, with quotes and C's escapes undone. systemd too drops all from a bad one on.
fn words(value: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), String::new(), None);
    let mut characters = value.chars().chain([' ']);
    while let Some(character) = characters.next() {
        match character {
            '\\' => match unescape(&mut characters) {
                Some(character) => word.push(character),
                None => break,
            },
            '"' | '\'' if quote.is_none() => quote = Some(character),
            _ if quote == Some(character) => quote = None,
            ' ' | '\t' if quote.is_none() => words.push(std::mem::take(&mut word)),
            _ => word.push(character),
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

/// What follows a backslash.
fn unescape(characters: &mut impl Iterator<Item = char>) -> Option<char> {
    let (digits, radix): (String, u32) = match characters.next()? {
        'x' => (characters.take(2).collect(), 16),
        'u' => (characters.take(4).collect(), 16),
        'U' => (characters.take(8).collect(), 16),
        first @ '0'..='7' => ([first].into_iter().chain(characters.take(2)).collect(), 8),
        letter => return "\\\"' \x07\x08\x0c\n\r\t\x0b".chars().nth("\\\"'sabfnrtv".find(letter)?),
    };
    char::from_u32(u32::from_str_radix(&digits, radix).ok()?)
}
