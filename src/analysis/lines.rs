//! The lines of a file, whichever editor saved it.

/// From 1. A byte order mark may also stand where two files were joined.
pub(super) fn numbered(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')).map(|line| line.trim_start_matches('\u{feff}')))
}

pub(super) fn without_comment(line: &str) -> &str {
    line.split_once('#').map_or(line, |(before, _)| before)
}
