//! Why a host list, a node-name-map or a device on the command line is refused.

use std::io;

use crate::analysis::host_list::{Flaw, ListError, MOST_HOSTS};
use crate::analysis::node_name_map::MapError;
use crate::model::{Printable, cut};

const LONGEST_QUOTE: usize = 60;

pub fn no_such_device(name: &str) -> String {
    format!("--device: this host has no RDMA device {}; `nodedescd status` lists them", quote(name))
}

pub fn unreadable(file: &str, error: &io::Error) -> String {
    format!("cannot read {}: {error}", Printable(file))
}

pub fn unreadable_list(file: &str, error: &io::Error) -> String {
    let may_be_group = error.kind() == io::ErrorKind::NotFound && !file.contains(['/', '.']);
    unreadable(file, error) + if may_be_group { "; for a group, use \"$(nodeset -f @GROUP)\"" } else { "" }
}

pub fn file_without_at(argument: &str) -> String {
    let shown = Printable(argument);
    format!("\"{shown}\" looks like a file; write @{shown} to read it, or add a comma if it is a host")
}

pub fn bad_list(file: Option<&str>, error: &ListError) -> String {
    let place = match file {
        Some("-") => format!("standard input, line {}: ", error.line),
        Some(file) => format!("{}, line {}: ", Printable(file), error.line),
        None => String::new(),
    };
    let flaw = match &error.flaw {
        Flaw::Character('@' | '*' | '?') => {
            "groups and wildcards are not taken; expand them with nodeset -f".to_owned()
        }
        Flaw::Character('/') if file.is_none() => "'/' cannot be in a hostname; for a file, write @FILE".to_owned(),
        Flaw::Character(char::REPLACEMENT_CHARACTER) => "this is not UTF-8 text; save it as UTF-8".to_owned(),
        Flaw::Character(character) => format!("{character:?} cannot be in a hostname"),
        Flaw::Unclosed => "a [ is not closed, or has a blank before its ]".to_owned(),
        Flaw::Range(range) => format!("{} is not a rising range such as 7, 01-16 or 1-15/2", quote(range)),
        Flaw::NoOperand => "!, & and ^ need hosts on both sides, with no blank".to_owned(),
        Flaw::Exclusion => "a host cannot start with -; to leave one out, write cn[1-4]!cn4".to_owned(),
        Flaw::Include => "#include is not followed; give each file its own @FILE".to_owned(),
        Flaw::Table => {
            "this looks like a table; give only the hosts, with no heading, as sinfo -h -o %n prints them".to_owned()
        }
        Flaw::TooMany => format!("the list has more than {MOST_HOSTS} hosts"),
        Flaw::TooLong => "a hostname is longer than 253 bytes".to_owned(),
    };
    format!("{place}{flaw} (in {})", quote(&error.word))
}

pub fn bad_map(file: &str, error: &MapError) -> String {
    let (file, line, word) = (Printable(file), error.line, quote(&error.word));
    format!("{file}, line {line}: {word} is not a GUID; a line is like 0x0002c90300a1b2c3 \"leaf01\"")
}

fn quote(text: &str) -> String {
    let start = cut(text, LONGEST_QUOTE);
    format!("\"{}{}\"", Printable(start), if start == text { "" } else { "..." })
}
