//! Where a keyword has to stand. These tests are cheap, and spare most keywords of ordinary text a regex.

use std::ops::Range;

use super::plausible::may_name_a_secret;
use super::words::{is_word, last_word};

/// How far a test looks from the keyword. A longer look would make the time quadratic.
const NAME_BYTES_MAX: usize = 96;
const COMMAND_BYTES_MAX: usize = 512;

/// The short options of `curl` that take no value.
const CURL_SWITCHES: &[u8] = b"#012346BGIJLNORSZafgijklnpqsv";

#[derive(Clone, Copy)]
pub(super) enum Place {
    Anywhere,
    WordStart,
    /// At the start of a word, and in the very case that the table has.
    TokenStart,
    /// In a name that may be a secret's, and is followed by `=` or `:`.
    BeforeSign,
    /// Before a word that has an `@`.
    BeforeAt,
    /// In a word that starts with `--`.
    InOption,
    /// In the name of an opening tag.
    InTag,
    /// In an address that has this text.
    InAddress(&'static str),
    /// Among the arguments of one of these programs.
    InCommand(&'static [&'static str]),
    /// Before one of these short options of `curl`, which may follow others, as in `-sSu`.
    BeforeCurlOption(&'static [u8]),
}

impl Place {
    /// `spellings` are the pattern's keywords, as the table has them.
    pub(super) fn holds(self, text: &str, keyword: &Range<usize>, spellings: &[&str]) -> bool {
        let (before, after) = (&text[..keyword.start], &text[keyword.end..]);
        let near = || last_bytes(before, NAME_BYTES_MAX);
        match self {
            Self::Anywhere => true,
            Self::WordStart => ends_between_words(before),
            Self::TokenStart => ends_between_words(before) && spellings.contains(&&text[keyword.clone()]),
            Self::BeforeSign => {
                let name_bytes = after.bytes().take(NAME_BYTES_MAX).take_while(|&byte| is_word(byte.into())).count();
                let (through_name, rest) = text.split_at(keyword.end + name_bytes);
                let sign = rest.bytes().find(|byte| !b" \"'\\*`".contains(byte));
                matches!(sign, Some(b'=' | b':')) && may_name_a_secret(last_bytes(through_name, NAME_BYTES_MAX))
            }
            Self::BeforeAt => {
                let word = after.bytes().take(COMMAND_BYTES_MAX).take_while(|byte| !byte.is_ascii_whitespace());
                { word }.any(|byte| byte == b'@')
            }
            Self::InOption => last_word(near()).starts_with("--"),
            Self::InTag => near().trim_end_matches(|c| is_word(c) || c == ':' || c == '.').ends_with('<'),
            Self::InAddress(part) => near().rsplit(char::is_whitespace).next().is_some_and(|word| word.contains(part)),
            Self::InCommand(programs) => {
                let mut words = last_command(before).split(|c: char| !is_word(c));
                words.any(|word| programs.contains(&word))
            }
            Self::BeforeCurlOption(letters) => {
                let option = after.bytes().take(NAME_BYTES_MAX).find(|byte| !CURL_SWITCHES.contains(byte));
                option.is_some_and(|letter| letters.contains(&letter))
                    && Self::InCommand(&["curl"]).holds(text, keyword, spellings)
            }
        }
    }
}

fn ends_between_words(text: &str) -> bool {
    const ESCAPE_BYTES_MAX: usize = 8;
    last_word(last_bytes(text, ESCAPE_BYTES_MAX)).is_empty()
}

/// The command that `text` ends in the middle of. A backslash continues it on the next line.
fn last_command(text: &str) -> &str {
    let text = last_bytes(text, COMMAND_BYTES_MAX);
    let line = text.rmatch_indices('\n').map(|(at, _)| at).find(|&at| !text[..at].trim_end().ends_with('\\'));
    let starts = ["| ", "&& "].into_iter().filter_map(|operator| text.rfind(operator)).chain(line);
    &text[starts.max().unwrap_or(0)..]
}

fn last_bytes(text: &str, bytes_max: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes_max))..]
}
