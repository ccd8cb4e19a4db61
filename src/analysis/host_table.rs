//! Telling a table, such as `sinfo` and `kubectl` print, from lines of hosts. Most of its words would pass for hosts.

use std::collections::HashSet;
use std::net::IpAddr;

const HEADINGS: [&str; 6] = ["hostname", "hostnames", "nodelist", "nodename", "partition", "name"];
const STATES: [&str; 16] = [
    "alloc",
    "allocated",
    "comp",
    "down",
    "drain",
    "drained",
    "draining",
    "drng",
    "idle",
    "maint",
    "mix",
    "mixed",
    "notready",
    "ready",
    "resv",
    "up",
];

#[derive(Default)]
pub(super) struct TableCheck<'a> {
    /// Each word with its column, from the earlier lines that had several.
    cells: HashSet<(usize, &'a str)>,
}

impl<'a> TableCheck<'a> {
    /// The word that shows the next line to be a table's: a heading; or beside other words a state, a count, an address
    /// before a name, or a cell that repeats.
    pub fn odd_word(&mut self, words: &[&'a str]) -> Option<&'a str> {
        let is_among = |word: &str, known: &[&str]| {
            word.split(',').any(|part| known.iter().any(|known| part.eq_ignore_ascii_case(known)))
        };
        let is_address = |word: &str| word.parse::<IpAddr>().is_ok();
        let is_hosts_file = matches!(words, [first, second, ..] if is_address(first) && !is_address(second));
        let mut is_cell = |column: usize, word: &'a str| {
            is_hosts_file
                || is_among(word, &STATES)
                || word.parse::<u64>().is_ok()
                || !self.cells.insert((column, word))
        };
        let mut columns = words.iter().copied().enumerate();
        let odd = columns.find(|&(column, word)| is_among(word, &HEADINGS) || words.len() > 1 && is_cell(column, word));
        odd.map(|(_, word)| word)
    }
}
