//! Finds secrets in one pass over a text's words, with nothing to build at start.

use std::borrow::Cow;
use std::ops::Range;

use self::suspects::Suspects;

mod assignment;
mod suspects;
mod token;

pub(crate) const MASK: &str = "[redacted]";
pub(crate) const PRIVATE_KEY: &str = "PRIVATE KEY";
const SCAN_BYTES_MAX: usize = 512;

/// Replaces keys, tokens and passwords with `[redacted]`.
///
/// ```
/// assert_eq!(owed_transcripts::redact("DB_PASSWORD=hunter2 make"), "DB_PASSWORD=[redacted] make");
/// ```
pub fn redact(text: &str) -> Cow<'_, str> {
    let mut redacted = String::new();
    let mut copied = 0;
    for secret in secrets(text) {
        redacted.extend([&text[copied..secret.start], MASK]);
        copied = secret.end;
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(redacted + &text[copied..]) }
}

/// The byte ranges of the secrets, in order and apart.
pub(crate) fn secrets(text: &str) -> impl Iterator<Item = Range<usize>> {
    secrets_at(text, Suspects::among(text.as_bytes()))
}

/// Those that these words begin or announce.
fn secrets_at(text: &str, words: impl Iterator<Item = Range<usize>>) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let mut done = 0;
    words.filter_map(move |word| {
        let start = Some(word.start.max(done)).filter(|&start| start < word.end)?;
        let secret = secret_at(text, start + escape_length(&bytes[..start], &bytes[start..word.end])..word.end)?;
        done = secret.end;
        Some(secret)
    })
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

/// How much of `word` is the end of an escape that began `before` it: `\n`, `%3D`, or a terminal's colour code.
fn escape_length(before: &[u8], word: &[u8]) -> usize {
    match (before.last(), word) {
        (Some(b'\\'), [b'n' | b't' | b'r', ..]) => 1,
        (Some(b'%'), [b'0'..=b'9', _, ..]) => 2,
        (Some(b'[' | b';'), [b'0'..=b'9', ..]) => {
            let digits = run(word, |byte| byte.is_ascii_digit());
            if word.get(digits) == Some(&b'm') { digits + 1 } else { 0 }
        }
        _ => 0,
    }
}

/// The secret that `word` begins or announces. A new rule may need [`Suspects`] to let more words through.
fn secret_at(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let after = |found: Range<usize>| word.end + found.start..word.end + found.end;
    let (name, rest) = (&text[word.clone()], &text[word.end..]);
    if name.ends_with("-----BEGIN") {
        return private_key(rest).map(after);
    }
    if let Some(length) = token::length(name, &text.as_bytes()[word.start..]) {
        return Some(word.start..word.start + length);
    }
    if rest.starts_with("://") {
        return url_password(rest.as_bytes()).map(after);
    }
    assignment::value(name, rest).map(after)
}

/// The body of a key whose header goes on in `rest`. Without a footer, it ends where the base 64 does.
fn private_key(rest: &str) -> Option<Range<usize>> {
    let label = run(rest.as_bytes(), |byte| byte == b' ' || byte.is_ascii_uppercase() || byte.is_ascii_digit());
    if !rest[..label].contains(PRIVATE_KEY) {
        return None;
    }
    let start = label + run(&rest.as_bytes()[label..], |byte| byte == b'-');
    let body = &rest[start..];
    let length = match body.find("-----") {
        Some(footer) if body[footer..].starts_with("-----END") => footer,
        next => {
            let lines = body[..next.unwrap_or(body.len())].split_inclusive('\n');
            let is_key = |line: &&str| {
                line.split_whitespace().all(|word| word.len() >= 32 || !word.contains(char::is_alphabetic))
            };
            lines.take_while(is_key).map(str::len).sum()
        }
    };
    let body = &body[..length];
    let key = start + (length - body.trim_start().len())..start + body.trim_end().len();
    (key.start < key.end).then_some(key)
}

/// The password in `://user:password@host`.
fn url_password(rest: &[u8]) -> Option<Range<usize>> {
    let start = "://".len();
    let rest = &rest[start..rest.len().min(SCAN_BYTES_MAX)];
    let authority = &rest[..run(rest, |byte| !byte.is_ascii_whitespace() && !b"/\"'`".contains(&byte))];
    let user = &authority[..memchr::memrchr(b'@', authority)?];
    let password = memchr::memchr(b':', user)? + 1;
    assignment::is_literal(&user[password..]).then_some(start + password..start + user.len())
}

/// How many bytes at the start satisfy `belongs`.
fn run(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|&byte| !belongs(byte)).unwrap_or(bytes.len())
}
