//! Host lists as Slurm and ClusterShell write them, such as `gpu[001-128],login[1-2]`.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::host_table::TableCheck;
use super::lines;

/// Twice as many as a subnet has LIDs.
pub const MOST_HOSTS: usize = 100_000;
/// As in DNS.
const LONGEST_HOSTNAME: usize = 253;
const MOST_DIGITS: usize = 18;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Flaw {
    Character(char),
    Unclosed,
    Range(String),
    /// `!`, `&` or `^` lacks a list on one side.
    NoOperand,
    /// pdsh's `-host`.
    Exclusion,
    /// pdsh's `#include`.
    Include,
    /// The line is a table's.
    Table,
    TooMany,
    TooLong,
}

/// A flaw, with the line and the word that have it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListError {
    pub line: usize,
    pub word: String,
    pub flaw: Flaw,
}

/// Each name as it was written, by the same in lower case.
type Hosts = HashMap<String, String>;

#[derive(Debug, Default)]
pub struct HostList {
    hosts: Hosts,
    /// All names that were expanded count towards the limit, so that no list takes long.
    expanded: usize,
}

impl HostList {
    /// Adds the lists that blanks and lines separate. `#` begins a comment.
    pub fn add(&mut self, text: &str) -> Result<(), ListError> {
        let mut table_check = TableCheck::default();
        for (line, text) in lines::numbered(text) {
            let refuse = |word: &str, flaw| ListError { line, word: word.to_owned(), flaw };
            if text.trim_start().split([' ', '\t', '"', '<']).next() == Some("#include") {
                return Err(refuse(text.trim(), Flaw::Include));
            }
            let words: Vec<&str> = lines::without_comment(text).split_whitespace().collect();
            if let Some(word) = table_check.odd_word(&words) {
                return Err(refuse(word, Flaw::Table));
            }
            for word in words {
                let hosts = self.evaluate(word).map_err(|flaw| refuse(word, flaw))?;
                self.hosts.extend(hosts);
            }
        }
        Ok(())
    }

    pub fn into_names(self) -> Vec<String> {
        let mut names: Vec<String> = self.hosts.into_values().collect();
        names.sort_unstable();
        names
    }

    /// ClusterShell's operators apply from left to right: union, difference, intersection and either but not both.
    fn evaluate(&mut self, mut rest: &str) -> Result<Hosts, Flaw> {
        let (mut hosts, mut operator) = (Hosts::new(), ',');
        loop {
            let (pattern, next) = rest.split_at(end_of_pattern(rest));
            if pattern.is_empty() && (operator != ',' || next.starts_with(['!', '&', '^'])) {
                return Err(Flaw::NoOperand);
            } else if pattern.starts_with('-') {
                return Err(Flaw::Exclusion);
            }
            let names = if pattern.is_empty() { Vec::new() } else { self.expand(pattern)? };
            let (mut seen, mut common) = (HashSet::new(), Hosts::new());
            for name in names {
                let key = name.to_ascii_lowercase();
                if !seen.insert(key.clone()) {
                    continue;
                }
                match (operator, hosts.remove(&key)) {
                    (',', _) | ('^', None) => hosts.insert(key, name),
                    ('&', Some(_)) => common.insert(key, name),
                    _ => None,
                };
            }
            if operator == '&' {
                hosts = common;
            }
            let Some(next_operator) = next.chars().next() else { return Ok(hosts) };
            (operator, rest) = (next_operator, &next[1..]);
        }
    }

    fn expand(&mut self, mut pattern: &str) -> Result<Vec<String>, Flaw> {
        let room = MOST_HOSTS - self.expanded;
        let mut parts = Vec::new();
        let (mut count, mut length) = (1_usize, 0);
        while !pattern.is_empty() {
            let part = match pattern.strip_prefix('[') {
                Some(opened) => {
                    let ranges;
                    (ranges, pattern) = opened.split_once(']').ok_or(Flaw::Unclosed)?;
                    numbers(ranges, room)?
                }
                None => {
                    let text;
                    (text, pattern) = pattern.split_at(pattern.find('[').unwrap_or(pattern.len()));
                    if let Some(odd) = text.chars().find(|&one| !one.is_ascii_alphanumeric() && !"-._".contains(one)) {
                        return Err(Flaw::Character(odd));
                    }
                    vec![text.to_owned()]
                }
            };
            count = count.saturating_mul(part.len());
            length += part.iter().map(String::len).max().unwrap_or(0);
            if count > room {
                return Err(Flaw::TooMany);
            } else if length > LONGEST_HOSTNAME {
                return Err(Flaw::TooLong);
            }
            parts.push(part);
        }
        self.expanded += count;
        let name = |mut index: usize| {
            let mut name = String::new();
            for part in &parts {
                name += &part[index % part.len()];
                index /= part.len();
            }
            name
        };
        Ok((0..count).map(name).collect())
    }
}

/// At the first operator that is not between brackets.
fn end_of_pattern(text: &str) -> usize {
    let mut is_inside = false;
    for (index, character) in text.char_indices() {
        match character {
            '[' | ']' => is_inside = character == '[',
            ',' | '!' | '&' | '^' if !is_inside => return index,
            _ => {}
        }
    }
    text.len()
}

/// Of `1-3,07,10-20/2`. The first number of a range gives the padding.
fn numbers(ranges: &str, room: usize) -> Result<Vec<String>, Flaw> {
    let mut numbers = Vec::new();
    for range in ranges.split(',') {
        let (span, step) = range.split_once('/').unwrap_or((range, "1"));
        let (first, last) = span.split_once('-').unwrap_or((span, span));
        let width = first.len();
        match (number(first), number(last), number(step)) {
            (Some(first), Some(last), Some(step @ 1..)) if first <= last => {
                let steps = (last - first) / step;
                if steps >= (room - numbers.len()) as u64 {
                    return Err(Flaw::TooMany);
                }
                numbers.extend((0..=steps).map(|index| format!("{:0width$}", first + index * step)));
            }
            _ => return Err(Flaw::Range(range.to_owned())),
        }
    }
    Ok(numbers)
}

fn number(digits: &str) -> Option<u64> {
    if digits.len() > MOST_DIGITS || digits.starts_with('+') { None } else { digits.parse().ok() }
}

/// By RFC 1123, but with the underscores that sites use. Such a word means nothing to a shell, and no program takes it for an option or a group.
pub fn is_hostname(word: &str) -> bool {
    let is_label = |label: &str| {
        let is_plain = label.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'));
        is_plain && (1..=63).contains(&label.len()) && !label.starts_with('-') && !label.ends_with('-')
    };
    word.len() <= LONGEST_HOSTNAME && word.split('.').all(is_label)
}

/// Lists that together hold the names. A list is ended once it has `longest` bytes.
/// Only the number at a name's end is folded, since Slurm 22.05 takes nothing after the last bracket.
pub fn fold(names: &[&str], longest: usize) -> Vec<String> {
    let mut numbered = BTreeSet::new();
    for name in names {
        let prefix = name.trim_end_matches(|character: char| character.is_ascii_digit());
        let (prefix, digits) =
            name.split_at(if number(&name[prefix.len()..]).is_some() { prefix.len() } else { name.len() });
        numbered.insert((prefix, digits.len(), digits));
    }
    let mut lists = Vec::new();
    let mut numbered = numbered.into_iter().peekable();
    let mut ranges = String::new();
    while let Some((prefix, _, first)) = numbered.next() {
        let mut last = first;
        while let Some((.., next)) = numbered.next_if(|next| next.0 == prefix && continues(first, last, next.2)) {
            last = next;
        }
        ranges += &if first == last { first.to_owned() } else { format!("{first}-{last}") };
        let has_more = !first.is_empty() && numbered.peek().is_some_and(|next| next.0 == prefix);
        if has_more && prefix.len() + ranges.len() < longest {
            ranges.push(',');
        } else {
            lists.push(if ranges == first { format!("{prefix}{first}") } else { format!("{prefix}[{ranges}]") });
            ranges.clear();
        }
    }
    lists
}

/// ClusterShell refuses a padded range whose ends differ in length, such as `01-100`.
fn continues(first: &str, last: &str, next: &str) -> bool {
    let keeps_padding = next.len() == first.len() || !first.starts_with('0') && !next.starts_with('0');
    keeps_padding && number(last).is_some_and(|last| number(next) == Some(last + 1))
}
