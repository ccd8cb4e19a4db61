//! A shell's pattern, in any case of letters.

use serde::Deserialize;

const LONGEST_PATTERN: usize = 255;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(glob::Pattern);

impl Pattern {
    pub fn new(text: &str) -> Result<Pattern, String> {
        if text.len() > LONGEST_PATTERN {
            return Err(format!("the pattern is longer than {LONGEST_PATTERN} bytes"));
        }
        glob::Pattern::new(text.trim()).map(Pattern).map_err(|error| error.to_string())
    }

    pub fn has_wildcards(text: &str) -> bool {
        text.contains(['*', '?', '['])
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    /// The characters that stand for themselves, leaving out those in brackets.
    pub fn fixed_characters(&self) -> impl Iterator<Item = char> {
        let mut is_in_brackets = false;
        self.as_str().chars().filter(move |&character| {
            let was_in_brackets = is_in_brackets;
            is_in_brackets = character == '[' || is_in_brackets && character != ']';
            !was_in_brackets && !matches!(character, '*' | '?' | '[')
        })
    }

    pub fn matches(&self, text: &str) -> bool {
        self.0.matches_with(text, glob::MatchOptions { case_sensitive: false, ..glob::MatchOptions::new() })
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Pattern, String> {
        Pattern::new(&text)
    }
}
